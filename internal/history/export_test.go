package history

// OutlineAtOnce makes the graph use outlines from its first old commit, as in a long walk.
func (g *Graph) OutlineAtOnce() { g.oldReadsLeft = 0 }
