package changepoint

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// peerTable has each metric's peers: the metrics whose noise correlates with its own, because they
// respond to the same machine. Benchmarks and runners come and go, so each block of commits has its own.
type peerTable struct {
	commits []int      // that any series has, ascending
	blocks  []span     // of indexes in commits
	peers   [][][]peer // by block, then by series
}

// peer is another series, and the factor that scales its residuals to those of this one.
type peer struct {
	series      int
	correlation float64 // absolute
	factor      float64
}

// findPeers chooses the peers of each series. A series whose model is nil has none.
func findPeers(ctx context.Context, models []*model) *peerTable {
	seen := map[int]bool{}
	table := &peerTable{}
	var previous []int
	for _, m := range models {
		if m == nil || slices.Equal(m.Commits, previous) {
			continue
		}
		previous = m.Commits
		for _, commit := range m.Commits {
			if !seen[commit] {
				seen[commit], table.commits = true, append(table.commits, commit)
			}
		}
	}
	slices.Sort(table.commits)
	n := len(table.commits)
	count := max(1, (n+nearbyPoints/2)/nearbyPoints)
	for b := range count {
		table.blocks = append(table.blocks, span{n * b / count, n * (b + 1) / count})
	}
	residuals := table.residualGrid(models, models)
	table.peers = make([][][]peer, count)
	inParallel(ctx, count, func(b int) { table.peers[b] = choosePeers(residuals, table.blocks[b]) })
	return table
}

// residualGrid returns, for each series and commit, how far the measured value lies from the level of
// the fitted model, or NaN. Switches within a pool of machines count as residuals, not as levels.
func (table *peerTable) residualGrid(measured, fitted []*model) [][]float64 {
	grid := make([][]float64, len(measured))
	for i, m := range measured {
		if m == nil {
			continue
		}
		grid[i] = slices.Repeat([]float64{math.NaN()}, len(table.commits))
		residuals := m.residuals(m.joinWhere(fitted[i].segments, func(k int) bool { return fitted[i].isSwitch[k] }))
		for k, column := range table.columnsOf(m) {
			grid[i][column] = residuals[k]
		}
	}
	return grid
}

// columnsOf returns the index in table.commits of each point of a model.
func (table *peerTable) columnsOf(m *model) []int {
	columns, column := make([]int, len(m.Commits)), 0
	for k, commit := range m.Commits {
		for table.commits[column] != commit {
			column++
		}
		columns[k] = column
	}
	return columns
}

// choosePeers returns the peers of each series in one block: those whose changes from run to run
// correlate best with its own. Changes are used because two wandering series correlate by chance.
func choosePeers(residuals [][]float64, block span) [][]peer {
	changes := make([]clippedChanges, len(residuals))
	for i, row := range residuals {
		if row != nil {
			changes[i] = clipChanges(block.of(row))
		}
	}
	peers := make([][]peer, len(residuals))
	for i, a := range changes {
		for j := i + 1; j < min(len(changes), i+peerCandidates); j++ {
			r, ratio, significant := correlate(a, changes[j])
			if significant {
				peers[i] = append(peers[i], peer{j, math.Abs(r), math.Copysign(ratio, r)})
				peers[j] = append(peers[j], peer{i, math.Abs(r), math.Copysign(1/ratio, r)})
			}
		}
		candidates := peers[i]
		slices.SortFunc(candidates, func(a, b peer) int { return cmp.Compare(b.correlation, a.correlation) })
		peers[i] = nil
		if len(candidates) >= minPeers {
			peers[i] = slices.Clone(candidates[:min(len(candidates), maxPeers)])
		}
	}
	return peers
}

// clippedChanges are the winsorized changes of a series' residuals from one point to the next.
// The zero value stands for a series with too few changes to correlate.
type clippedChanges struct {
	values []float64 // by commit, with 0 where there is none
	known  []float64 // 1 where there is one, and otherwise 0
	count  int
	power  float64 // the sum of their squares
}

func clipChanges(residuals []float64) clippedChanges {
	c := clippedChanges{values: make([]float64, len(residuals)), known: make([]float64, len(residuals))}
	sizes := make([]float64, 0, len(residuals))
	previous := math.NaN()
	for k, r := range residuals {
		if math.IsNaN(r) {
			continue
		}
		if !math.IsNaN(previous) {
			c.values[k], c.known[k] = r-previous, 1
			sizes = append(sizes, math.Abs(r-previous))
		}
		previous = r
	}
	c.count = len(sizes)
	if c.count < minPoints {
		return clippedChanges{}
	}
	limit := kthSmallest(sizes, int(clipQuantile*float64(c.count-1)))
	for k, v := range c.values {
		c.values[k] = min(max(v, -limit), limit)
		c.power += square(c.values[k])
	}
	return c
}

// correlate returns Pearson's correlation over the commits that both have, and the ratio of a's
// spread to b's. It reports false unless the correlation is beyond chance by Fisher's z-transform.
func correlate(a, b clippedChanges) (r, ratio float64, ok bool) {
	if a.power == 0 || b.power == 0 {
		return 0, 0, false
	}
	product := 0.0
	for k, v := range a.values {
		product += v * b.values[k]
	}
	n, powerA, powerB := float64(a.count), a.power, b.power
	if min(a.count, b.count) < len(a.values)-1 { // there are gaps
		n, powerA, powerB = 0, 0, 0
		for k, v := range a.values {
			both := a.known[k] * b.known[k]
			n, powerA, powerB = n+both, powerA+both*v*v, powerB+both*square(b.values[k])
		}
	}
	r = product / math.Sqrt(powerA*powerB)
	return r, math.Sqrt(powerA / powerB), n >= minPoints && math.Abs(r) >= math.Tanh(peerScore/math.Sqrt(n-3))
}

// adjust takes the machine effect out of each measured series, and fits a model to what is left.
// The effect comes from the peers' residuals under the fitted models, so a step that the peers
// have too stays in. A series without peers keeps its measured model.
func (table *peerTable) adjust(ctx context.Context, measured, fitted []*model) []*model {
	adjusted := slices.Clone(measured)
	if ctx.Err() != nil || !slices.ContainsFunc(table.peers, hasPeers) {
		return adjusted
	}
	residuals := table.residualGrid(measured, fitted)
	inParallel(ctx, len(measured), func(i int) {
		m := measured[i]
		if m == nil || !slices.ContainsFunc(table.peers, func(peers [][]peer) bool { return peers[i] != nil }) {
			return
		}
		byColumn := make([]float64, 0, len(table.commits))
		for b, block := range table.blocks {
			byColumn = append(byColumn, machineEffect(residuals, i, table.peers[b][i], block)...)
		}
		effect := make([]float64, len(m.x))
		for k, column := range table.columnsOf(m) {
			effect[k] = byColumn[column]
		}
		adjusted[i] = fitModel(m.without(effect), adjustedPenalty)
	})
	return adjusted
}

func hasPeers(bySeries [][]peer) bool {
	return slices.ContainsFunc(bySeries, func(peers []peer) bool { return peers != nil })
}

// machineEffect returns the effect on series i at each commit of a block. It is the median of the
// peers' scaled residuals, times the regression slope of the series on that median.
func machineEffect(residuals [][]float64, i int, peers []peer, block span) []float64 {
	effect := make([]float64, block.len())
	if peers == nil {
		return effect
	}
	own := block.of(residuals[i])
	var estimates, changesOfEffect, changesOfOwn []float64
	previous := -1
	for k := range effect {
		if math.IsNaN(own[k]) {
			continue
		}
		estimates = estimates[:0]
		for _, p := range peers {
			if r := residuals[p.series][block.from+k]; !math.IsNaN(r) {
				estimates = append(estimates, p.factor*r)
			}
		}
		if len(estimates) > 0 {
			effect[k] = medianInPlace(estimates)
		}
		if previous >= 0 {
			changesOfEffect, changesOfOwn = append(changesOfEffect, effect[k]-effect[previous]), append(changesOfOwn, own[k]-own[previous])
		}
		previous = k
	}
	gain := robustSlope(changesOfEffect, changesOfOwn)
	for k := range effect {
		effect[k] *= gain
	}
	return effect
}

// peersAt returns the peers that series i has at one of its commits.
func (table *peerTable) peersAt(i, commit int) []peer {
	column, _ := slices.BinarySearch(table.commits, commit)
	block, _ := slices.BinarySearchFunc(table.blocks, column, func(p span, column int) int { return p.to - 1 - column })
	return table.peers[block][i]
}
