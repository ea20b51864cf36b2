package prune_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// seeds returns how many random histories a property test tries.
func seeds(full int) int {
	if testing.Short() {
		return full / 8
	}
	return full
}

// change is a commit that adds or removes a file of its own. Any change may be the slowdown.
type change struct {
	commit history.Hash
	file   string
	adds   bool
}

// team plays a project's developers, and so knows what git does not record: when each commit
// really reached main. It knows nothing of prune's rules.
type team struct {
	*testkit.Repo
	rand *rand.Rand
	pr   int

	all    []history.Hash
	tag    history.Hash
	trees  map[history.Hash][]string // a cache of each commit's files
	topics []*topic
	files  []string // that have been on main
	// onMain and onRelease have the last change to each file.
	onMain, onRelease map[string]change

	cutoff   time.Time
	atCutoff history.Hash // where main stood just before showsCutoff became true
	// showsCutoff says that main has been moved to a commit with a true date since the cutoff. From
	// then on, history shows that whatever lands does so after the cutoff.
	showsCutoff bool
	afterCutoff map[history.Hash]bool
}

type topic struct {
	name    string
	changes []change
	// mergedSince says that GitHub has landed a pull request on main's first-parent line since it forked.
	mergedSince bool
}

func newTeam(t *testing.T, seed uint64) *team {
	m := &team{
		Repo: testkit.NewRepo(t), rand: rand.New(rand.NewPCG(seed, 9)), pr: 100,
		onMain: map[string]change{}, afterCutoff: map[history.Hash]bool{}, trees: map[history.Hash][]string{},
	}
	m.Commit("Start", testkit.Write("src/main", "\n"))
	m.atCutoff = m.Tip()
	steps := 12 + m.rand.IntN(12)
	releaseAt, cutoffAt := m.rand.IntN(steps/2), m.rand.IntN(steps)
	for step := range steps {
		if step == releaseAt {
			m.Branch("release", m.Tip())
			m.onRelease = maps.Clone(m.onMain)
			m.Switch("main")
		}
		if step == cutoffAt {
			m.cutoff = m.Clock
		}
		moves := []func(){m.push, m.push, m.workOnTopic, m.workOnTopic, m.mergeTopic, m.foxtrot, m.revert, m.revert, m.workOnRelease, m.workOnRelease}
		moves[m.rand.IntN(len(moves))]()
		m.Switch("main")
		if !m.showsCutoff {
			m.atCutoff = m.Tip()
		}
	}
	m.Switch("release")
	m.tag = m.Tag("v1.0")
	m.Switch("main")
	return m
}

// commit makes a change. One in four has a clock that is a year behind.
func (m *team) commit(subject, file string, adds bool) (c change, trueDate bool) {
	edit, date := testkit.Remove(file), m.Clock
	if adds {
		edit = testkit.Write(file, file+"\n")
	}
	trueDate = m.rand.IntN(4) > 0
	if !trueDate {
		date = date.AddDate(-1, 0, 0)
	}
	hash := m.Commit(subject, edit, testkit.Dated(date))
	m.all = append(m.all, hash)
	return change{hash, file, adds}, trueDate
}

func (m *team) addFile() (c change, trueDate bool) {
	file := fmt.Sprintf("%s/%d", []string{"src", "src", "docs"}[m.rand.IntN(3)], len(m.all))
	return m.commit("Add "+file, file, true)
}

// invert reverts or reapplies a change.
func (m *team) invert(c change) (inverse change, trueDate bool) {
	if c.adds {
		return m.commit(fmt.Sprintf("Revert \"Add %s\"\n\nThis reverts commit %s.", c.file, c.commit), c.file, false)
	}
	return m.commit(fmt.Sprintf("Reapply \"Add %s\"\n\nThis reverts commit %s.", c.file, c.commit), c.file, true)
}

// land records that changes have reached main, by a push of a commit whose date may be true.
func (m *team) land(trueDate bool, changes ...change) {
	m.showsCutoff = m.showsCutoff || trueDate && !m.cutoff.IsZero()
	for _, c := range changes {
		if _, known := m.onMain[c.file]; !known {
			m.files = append(m.files, c.file)
		}
		m.onMain[c.file], m.afterCutoff[c.commit] = c, m.showsCutoff
	}
}

func (m *team) push() {
	c, trueDate := m.addFile()
	m.land(trueDate, c)
}

func (m *team) revert() {
	if len(m.files) > 0 {
		c, trueDate := m.invert(m.onMain[m.files[m.rand.IntN(len(m.files))]])
		m.land(trueDate, c)
	}
}

func (m *team) workOnTopic() {
	if len(m.topics) == 0 || m.rand.IntN(2) == 0 {
		m.topics = append(m.topics, &topic{name: fmt.Sprint("topic", len(m.all))})
		m.Branch(m.topics[len(m.topics)-1].name, m.Tip())
	}
	work := m.topics[len(m.topics)-1]
	m.Switch(work.name)
	c, _ := m.addFile()
	work.changes = append(work.changes, c)
}

func (m *team) mergeTopic() {
	if len(m.topics) == 0 {
		return
	}
	work := m.topics[0]
	m.topics = m.topics[1:]
	m.pr++
	m.all = append(m.all, m.Merge(work.name, fmt.Sprintf("Merge pull request #%d from octo/%s", m.pr, work.name), testkit.ByGitHub()))
	m.land(true, work.changes...)
	for _, other := range m.topics {
		other.mergedSince = true
	}
}

// foxtrot merges main into a topic, and pushes the result as main.
func (m *team) foxtrot() {
	if len(m.topics) == 0 {
		return
	}
	work := m.topics[0]
	m.topics = m.topics[1:]
	subjects := []string{"Merge branch 'main' of github.com:octo/perf", "Merge branch 'main' into " + work.name, "Merge remote-tracking branch 'origin/main'"}
	if work.mergedSince {
		subjects = append(subjects, "Sync", "Catch up")
	}
	m.Switch(work.name)
	m.all = append(m.all, m.Merge("main", subjects[m.rand.IntN(len(subjects))]))
	m.Branch("main", m.Tip())
	m.land(true, work.changes...)
	for _, other := range m.topics {
		other.mergedSince = false
	}
}

// workOnRelease backports a change of main, or inverts one that the release branch has.
func (m *team) workOnRelease() {
	if m.onRelease == nil || len(m.files) == 0 {
		return
	}
	m.Switch("release")
	file := m.files[m.rand.IntN(len(m.files))]
	if last, known := m.onRelease[file]; known {
		m.onRelease[file], _ = m.invert(last)
	} else {
		m.onRelease[file], _ = m.commit("[1.0] Add "+file, file, true)
	}
}

// filesOf returns a commit's files that start with a prefix.
func (m *team) filesOf(commit history.Hash, prefix string) []string {
	if m.trees[commit] == nil {
		m.trees[commit] = strings.Fields(m.Git("ls-tree", "-r", "--name-only", commit.String()))
	}
	return slices.DeleteFunc(slices.Clone(m.trees[commit]), func(file string) bool { return !strings.HasPrefix(file, prefix) })
}

// culprits returns the changes under a prefix that are in effect at head and that the window
// promises to cover. Those that the baseline has the same way cannot have caused a slowdown since.
func (m *team) culprits(r *prune.Result, prefix string) (culprits []change) {
	atHead, atCutoff := m.filesOf(r.Head.Hash, prefix), m.filesOf(m.atCutoff, prefix)
	var inBaseline map[history.Hash]bool
	var atBaseline, atRelease []string
	if r.Baseline != nil {
		inBaseline = m.Ancestors(r.Baseline.Hash)
		atBaseline, atRelease = m.filesOf(r.Baseline.Hash, prefix), m.filesOf(m.tag, prefix)
	}
	for _, file := range m.files {
		c := m.onMain[file]
		has := func(files []string) bool { return slices.Contains(files, file) == c.adds }
		switch {
		case !strings.HasPrefix(file, prefix) || !has(atHead):
		case !r.Cutoff.IsZero() && (!m.afterCutoff[c.commit] || has(atCutoff)):
		case inBaseline[c.commit] && (has(atRelease) || r.FromHistory):
		case r.Baseline != nil && !inBaseline[c.commit] && has(atBaseline):
		default:
			culprits = append(culprits, c)
		}
	}
	return culprits
}

// TestThePromise plants a slowdown in each commit of a random history in turn.
func TestThePromise(t *testing.T) {
	for seed := range uint64(seeds(48)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newTeam(t, seed)
			sources := []history.Source{localSource(t, m.Dir)}
			if seed%8 == 0 {
				sources = append(sources, remoteSource(t, fakegithub.New(t, m.Dir, fakegithub.Options{Repository: repository})))
			}
			s, prefix := &scene{Repo: m.Repo}, ""
			if seed%3 == 0 {
				prefix = "src"
				s.options.Paths, _ = pathspec.Parse([]string{prefix})
			}
			for _, w := range []struct {
				baseline string
				cutoff   time.Time
			}{{"", time.Time{}}, {"v1.0", time.Time{}}, {"none", m.cutoff}, {"v1.0", m.cutoff}} {
				s.options.Window.Baseline, s.options.Window.Cutoff = w.baseline, w.cutoff
				m.checkPromise(t, s, sources, prefix)
			}
		})
	}
}

func (m *team) checkPromise(t *testing.T, s *scene, sources []history.Source, prefix string) {
	run := func(source history.Source, listed []history.Hash) *prune.Result {
		s.entries = nil
		s.expect("", listed...)
		r, err := s.prune(t, source)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	where := fmt.Sprintf("with the baseline %q and the cutoff %v", s.options.Window.Baseline, !s.options.Window.Cutoff.IsZero())
	listed, whole := run(sources[0], m.all), run(sources[0], nil)
	for _, source := range sources[1:] {
		for i, c := range run(source, m.all).Commits {
			if want := listed.Commits[i]; c.Reason != want.Reason {
				t.Errorf("%s, %q is %s through the API and %s in the clone", where, c.Subject, c.Reason, want.Reason)
			}
		}
	}

	for _, c := range m.culprits(listed, prefix) {
		if verdict := listed.Commits[slices.Index(m.all, c.commit)]; !verdict.Queued {
			t.Errorf("%s, the culprit %q is dropped as %s", where, verdict.Subject, verdict.Reason)
		}
	}

	// With no listing, a commit of a merged branch is measured by its merge.
	queued, judged := map[history.Hash]bool{}, map[history.Hash]bool{}
	var measured []history.Hash
	for _, c := range whole.Commits {
		queued[c.Hash], judged[c.Hash] = c.Queued, true
		if c.Queued {
			measured = append(measured, c.Hash)
		}
	}
	line := m.Hashes("rev-list", "--first-parent", "main")
	for _, c := range m.culprits(whole, prefix) {
		landing := c.commit
		if !slices.Contains(line, landing) {
			merges := m.Hashes("rev-list", "--ancestry-path", c.commit.String()+"..main")
			for _, hash := range line {
				if slices.Contains(merges, hash) {
					landing = hash
				}
			}
		}
		// A branch can undo its own change, and then its merge changes nothing.
		parent := line[slices.Index(line, landing)+1]
		if !queued[landing] && slices.Contains(m.filesOf(parent, prefix), c.file) != c.adds {
			t.Errorf("%s and no listing, the change to %s is not queued", where, c.file)
		}
	}

	// Head needs no run only if the window starts from the same files.
	if whole.Baseline != nil {
		measured = append(measured, whole.Baseline.Hash)
	}
	if before := slices.IndexFunc(line, func(hash history.Hash) bool { return !judged[hash] }); before >= 0 {
		measured = append(measured, line[before])
	}
	atHead := m.filesOf(line[0], prefix)
	if !slices.ContainsFunc(measured, func(hash history.Hash) bool { return slices.Equal(m.filesOf(hash, prefix), atHead) }) {
		t.Errorf("%s and no listing, no kept commit has head's files", where)
	}
}
