package gitrepo

// cache keeps the objects used most lately, in two generations: when the young one is full it
// becomes the old one, and what was not used since the last turn is dropped.
type cache[K comparable] struct {
	limit, size int // of the young generation, in bytes
	young, old  map[K]object
}

func newCache[K comparable](bytes int) *cache[K] {
	return &cache[K]{limit: bytes / 2, young: map[K]object{}}
}

func (c *cache[K]) get(key K) (object, bool) {
	o, ok := c.young[key]
	if !ok {
		if o, ok = c.old[key]; ok {
			c.put(key, o)
		}
	}
	return o, ok
}

func (c *cache[K]) put(key K, o object) {
	const entryOverhead = 96
	cost := cap(o.data) + entryOverhead
	if cost > c.limit {
		return
	}
	if c.size+cost > c.limit {
		c.old, c.young, c.size = c.young, make(map[K]object, len(c.young)), 0
	}
	c.young[key] = o
	c.size += cost
}
