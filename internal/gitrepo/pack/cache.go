package pack

// Cache keeps recently used objects. It approximates LRU with two generations: when the young one
// is full it becomes the old one, and objects that were not used in the meantime are dropped. It
// always holds the last two objects, however large they are.
type Cache[K comparable] struct {
	limit, size int // of the young generation, in bytes
	young, old  map[K]Object
}

// NewCache returns a cache that holds about that many bytes.
func NewCache[K comparable](bytes int) *Cache[K] {
	return &Cache[K]{limit: bytes / 2, young: map[K]Object{}}
}

// Get returns an object, and marks it as recently used.
func (c *Cache[K]) Get(key K) (Object, bool) {
	if o, ok := c.young[key]; ok {
		return o, true
	}
	o, ok := c.old[key]
	if ok {
		c.Put(key, o)
	}
	return o, ok
}

// Put adds an object.
func (c *Cache[K]) Put(key K, o Object) {
	const entryOverhead = 96
	cost := cap(o.Data) + entryOverhead
	if c.size+cost > c.limit {
		c.old, c.young, c.size = c.young, make(map[K]Object, len(c.young)), 0
	}
	c.young[key] = o
	c.size += cost
}
