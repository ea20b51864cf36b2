package results

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/perfprune/perfprune/internal/results/format"
)

const (
	maxSources      = 64
	maxSteps        = 1000
	maxPrefixLength = 200
)

var (
	// wrapper matches log prefixes that can always be removed: no line of results starts like
	// them, and they do not identify the program that wrote the line.
	wrapper = regexp.MustCompile(`^(?:` +
		`\[(?i:info|warn|warning|error|debug|success|java|exec|stdout|stderr)\]` + // sbt, Maven, Ant
		`|#\d+ \d+\.\d+` + // docker build
		`|std(?:out|err) [FP]` + // a Kubernetes node's log
		`|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?` + // a logger's time
		`)(?:\s+|$)`)
	// buildStep matches the title of a step of docker build, with its platform and stage.
	buildStep = regexp.MustCompile(`^#\d+ \[(.+?) +\d+/\d+\] RUN `)
	// container matches the prefixes of docker compose and of kubectl logs --prefix.
	container = regexp.MustCompile(`^(?:[A-Za-z][\w.-]*[-_]\d+ +\||\[pod/\S+\])(?:\s|$)`)
	// listingEntry matches the start of a commit's line in a listing, whose subject may quote a result.
	listingEntry = regexp.MustCompile(`^(?:[-*+] |#\d+ \pL|[0-9a-f]{7,40} \pL)`)
)

// A source is one of the programs that wrote to a log, identified by the prefix on its lines. Each
// has its own readers, because the lines of several sources can be interleaved.
type source struct {
	template string // the prefix, as prefixTemplate gives it; "" for unprefixed lines and docker build stages
	label    string
	readers  lineReaders
}

// sources assigns the lines of a log to their sources. It needs no list of build tools: it learns
// a prefix from the first line on which a format's landmark follows other text.
type sources struct {
	out      *format.Output
	all      []*source          // the first takes the lines without a known prefix
	previous string             // the last line that was not blank
	steps    map[string]*source // by the number of a step of docker build, the source of its stage
}

func newSources(out *format.Output) *sources {
	return &sources{out: out, all: []*source{{readers: newLineReaders(out, false)}}, steps: map[string]*source{}}
}

// split returns the source of a line, and the line without its prefixes. If the line has a prefix
// that has not been seen before, it registers a new source.
func (s *sources) split(line string) (*source, string) {
	unprefixed := s.stageOf(line)
	line = trimWrappers(line)
	previous := s.previous
	if line == "" {
		return unprefixed, ""
	}
	s.previous = line
	for _, known := range s.all[1:] {
		if text, ok := cutTemplate(line, known.template); ok && known.template != "" {
			return known, trimWrappers(text)
		}
	}
	prefix := findPrefix(line, previous)
	if prefix == "" || len(s.all) == maxSources {
		return unprefixed, line
	}
	template := prefixTemplate(prefix)
	label := strings.Trim(strings.ReplaceAll(template, anyNumber, ""), " []()|:>-.")
	return s.add(template, label), trimWrappers(strings.TrimSpace(line[len(prefix):]))
}

func (s *sources) add(template, label string) *source {
	added := &source{template, label, newLineReaders(s.out.WithSource(label), false)}
	s.all = append(s.all, added)
	return added
}

// stageOf returns the source for the docker build stage that printed a line, or the default source
// for any other line. A step's title line registers its stage. Stages and platforms are built
// concurrently, and step numbers differ between builds, so the stage's name identifies the source.
func (s *sources) stageOf(line string) *source {
	if !strings.HasPrefix(line, "#") {
		return s.all[0]
	}
	step, _, _ := strings.Cut(line, " ")
	if m := format.MatchIfContains("] RUN ", buildStep, line); m != nil && len(s.steps) < maxSteps {
		if i := slices.IndexFunc(s.all, func(known *source) bool { return known.label == m[1] }); i >= 0 {
			s.steps[step] = s.all[i]
		} else if len(s.all) < maxSources {
			s.steps[step] = s.add("", m[1])
		}
	}
	return cmp.Or(s.steps[step], s.all[0])
}

// trimWrappers removes the prefixes that wrapper matches, such as "[INFO]" and timestamps.
func trimWrappers(line string) string {
	for line != "" && (line[0] == '[' || line[0] == '#' || line[0] == '2' || strings.HasPrefix(line, "std")) {
		end := wrapper.FindStringIndex(line)
		if end == nil {
			break
		}
		line = line[end[1]:]
	}
	return line
}

// findPrefix returns the log prefix of a line from a source that is not known yet, or "". It
// recognizes the prefixes of docker compose and kubectl. Other text counts only if a landmark (see
// format.Format) follows it, and it ends in punctuation or the previous line starts the same way.
func findPrefix(line, previous string) string {
	if strings.Contains(line, "|") || strings.HasPrefix(line, "[pod/") {
		if prefix := container.FindString(line); prefix != "" {
			return strings.TrimSpace(prefix)
		}
	}
	prefix := strings.TrimSpace(line[:firstLandmark(line)])
	if prefix == "" || listingEntry.MatchString(line) && !strings.HasSuffix(prefix, "|") {
		return ""
	}
	if _, repeated := cutTemplate(previous, prefixTemplate(prefix)); repeated || strings.ContainsAny(prefix[len(prefix)-1:], "])|:>") {
		return prefix
	}
	return ""
}

// A landmark is a pattern of format.Format.Landmarks, anchored at its start.
type landmark struct {
	pattern *regexp.Regexp
	needs   string // its longest literal text, which is quicker to look for
}

// landmarks returns the literal text that each landmark starts with, and the landmarks.
var landmarks = sync.OnceValues(func() (*literalSet, []landmark) {
	var starts []string
	var all []landmark
	for _, known := range registry {
		for _, pattern := range known.Landmarks {
			start, _ := pattern.LiteralPrefix()
			starts, all = append(starts, start), append(all, landmark{regexp.MustCompile("^" + pattern.String()), longestLiteral(pattern)})
		}
	}
	return newLiteralSet(starts), all
})

// firstLandmark returns the offset of the first landmark that starts a word, or 0 if there is none.
func firstLandmark(line string) int {
	starts, all := landmarks()
	for at, i := range starts.in(line) {
		if at >= maxPrefixLength {
			break
		}
		startsWord := at == 0 || strings.ContainsAny(line[at-1:at], " \t]|:")
		if startsWord && strings.Contains(line[at:], all[i].needs) && all[i].pattern.MatchString(line[at:]) {
			return at
		}
	}
	return 0
}

var (
	// A number counts as part of a word if it follows a lower-case letter, as in x86 and arm64.
	number   = regexp.MustCompile(`(^|[^a-z\d])\d+`)
	spaceRun = regexp.MustCompile(`[ \t]+`)
)

const anyNumber = "\x00"

// prefixTemplate returns a pattern for cutTemplate that matches a log prefix on other lines too. It
// replaces each number with anyNumber and each run of spaces with one space, because times and
// padding differ from line to line.
func prefixTemplate(prefix string) string {
	return spaceRun.ReplaceAllString(number.ReplaceAllString(prefix, "${1}"+anyNumber), " ")
}

// cutTemplate removes a prefix that matches the template from line, and reports whether there was
// one.
func cutTemplate(line, template string) (rest string, ok bool) {
	for i := range len(template) {
		switch template[i] {
		case anyNumber[0]:
			rest = strings.TrimLeft(line, "0123456789")
		case ' ':
			rest = strings.TrimLeft(line, " \t")
		default:
			rest = strings.TrimPrefix(line, template[i:i+1])
		}
		if len(rest) == len(line) {
			return "", false
		}
		line = rest
	}
	return strings.TrimSpace(line), true
}
