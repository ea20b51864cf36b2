package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector adjusts the garbage collector's GOGC percentage, now and after each collection.
//
// The first collection waits until the heap has 16 MB, instead of 4 MB. Most runs end before that,
// and save a tenth of their time. A large heap is mostly results that stay to the end, so it may
// grow by only a third between collections, instead of doubling.
func tuneCollector() {
	usual := debug.SetGCPercent(400)
	afterEachCollection(func() {
		const largeHeap, percentWhenLarge = 128 << 20, 33
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() >= largeHeap {
			debug.SetGCPercent(min(usual, percentWhenLarge))
		} else {
			debug.SetGCPercent(usual)
		}
	})
}

// afterEachCollection calls f soon after every garbage collection. It allocates an object that
// nothing refers to, whose cleanup then runs after the next one.
func afterEachCollection(f func()) {
	runtime.AddCleanup(new([64]byte), func(f func()) {
		f()
		afterEachCollection(f)
	}, f)
}
