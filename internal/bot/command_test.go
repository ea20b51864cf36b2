package bot

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

var (
	commanding = []string{
		"/perfprune", "/Perfprune ", "\uFEFF/perfprune", "   /perfprune", "/perfprune\thelp", "/perfprune\u00a0help",
		"Thanks.\n/perfprune\nMore.", "Thanks.\r\n/perfprune\r\n", "Thanks.\r/perfprune", "> quoted\n\n/perfprune",
		"```\ncode\n```\n/perfprune", "- item\n/perfprune", "/perfprune\n---", "<details>\nlog\n</details>\n/perfprune",
		"`<pre>` is a tag\n/perfprune", "<!-- note -->\n/perfprune", "a ` b\n/perfprune", "```\n<!--\n```\n/perfprune",
	}
	silent = []string{
		"", "try /perfprune", "/perfpruned", "/perfprune/x", "/perfprune's", "`/perfprune`", "\\/perfprune", "- /perfprune", "# /perfprune",
		"> /perfprune", ">> /perfprune", "> quoted\n/perfprune", "    /perfprune", "\t/perfprune",
		"```\n/perfprune\n```", "~~~\n/perfprune", "````\n```\n/perfprune\n```\n````", "- item\n  ```\n  /perfprune\n  ```",
		"`code\n/perfprune\nspan`", "<!--\n/perfprune\n-->", "text <!--\n/perfprune\n-->", "<pre>\n/perfprune\n</pre>",
		"<blockquote>\n\n/perfprune\n\n</blockquote>", "<CODE>\n/perfprune\n</CODE>",
		strings.Repeat("> - ", 100) + "deep\n/perfprune",
		"<blockquote><blockquote>a</blockquote>\n\n/perfprune\n\n</blockquote>",
	}
)

func TestCommandsStartALineOutsideQuotesAndCode(t *testing.T) {
	for want, bodies := range [][]string{silent, commanding} {
		for _, body := range bodies {
			if lines := parseDocument(body).commandLines(); len(lines) != want {
				t.Errorf("%q has the commands %q, want %d", body, lines, want)
			}
		}
	}
}

func BenchmarkNestedComment(b *testing.B) {
	for _, unit := range []string{">", "> - ", "[a](", "`a ``"} {
		body := trigger + "\n\n" + strings.Repeat(unit, 65000/len(unit))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				parseDocument(body)
			}
		})
	}
}

type set = options.Settings

var commands = map[string]command{
	"":                                      {verb: pruneVerb},
	"prune --max-age 7d":                    {pruneVerb, set{"max-age": {"7d"}}, ""},
	"—max-age=7d –Budget\u00a03":            {pruneVerb, set{"max-age": {"7d"}, "budget": {"3"}}, ""},
	"--baseline #2689 --skip #1 --skip=#2":  {pruneVerb, set{"baseline": {"#2689"}, "skip": {"#1", "#2"}}, ""},
	`--path '**/*.py' --path ":!my docs/*"`: {pruneVerb, set{"path": {"**/*.py", ":!my docs/*"}}, ""},
	"--path “a b” --path ‘c d’ --path `*e`": {pruneVerb, set{"path": {"a b", "c d", "*e"}}, ""},
	`--path a\ b --path "it's \"c\""`:       {pruneVerb, set{"path": {"a b", `it's "c"`}}, ""},
	`--baseline changed:pins:^v\d+$`:        {pruneVerb, set{"baseline": {`changed:pins:^v\d+$`}}, ""},
	"--path $HOME/$(id)":                    {pruneVerb, set{"path": {"$HOME/$(id)"}}, ""},
	"https://h/a --order newest":            {pruneVerb, set{"order": {"newest"}}, "https://h/a"},
	"<https://h/a>":                         {verb: pruneVerb, argument: "https://h/a"},
	"[the run](https://h/a)":                {verb: pruneVerb, argument: "https://h/a"},
	"history --budget 2":                    {historyVerb, set{"budget": {"2"}}, ""},
	"Why #2619":                             {verb: whyVerb, argument: "#2619"},
	"help me":                               {verb: helpVerb},
	"--max-age 7d --help":                   {verb: helpVerb},
}

func TestParseCommand(t *testing.T) {
	for line, want := range commands {
		got, err := parseCommand(parseDocument(trigger + " " + line).commandLines())
		if len(got.settings) == 0 {
			got.settings = nil
		}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(command{})); err != nil || diff != "" {
			t.Errorf("%q: %v (-want +got)\n%s", line, err, diff)
		}
	}
}

var mistakes = map[string]string{
	"--maxage 7d":                     "did you mean --max-age",
	"max-age 7d":                      "did you mean --max-age",
	"--zzzzzzzzzzzz 1":                "use --baseline,",
	"hlep":                            "did you mean help",
	"could someone look":              "remarks on another line",
	"--max-age":                       "needs a value",
	"--path --budget 3":               "--path needs a value",
	"--path 'src":                     "not closed",
	"--path ''":                       "empty",
	"--max-age 7d --since 2025-01-01": "give one of them",
	"https://h/a https://h/b":         "two listings",
	"history https://h/a":             "two listings",
	"/etc/passwd":                     "not a command, an option or a URL",
	"-":                               "not a command, an option or a URL",
	"\n/perfprune help":               "2 commands",
	strings.Repeat("--skip #1 ", 300): "longer than 2000 bytes",
}

func TestMistakesSayWhatWouldWork(t *testing.T) {
	for line, want := range mistakes {
		if _, err := parseCommand(parseDocument(trigger + " " + line).commandLines()); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", line, err, want)
		}
	}
}

// The list is spelt out, so that widening it takes a decision here too.
var harmless = []string{"baseline", "head", "now", "max-age", "since", "path", "skip", "budget", "keep", "order"}

func TestOnlyHarmlessOptionsAreAllowed(t *testing.T) {
	for _, option := range options.For(options.Prune) {
		if err := checkName(option.Name); (err == nil) != slices.Contains(harmless, option.Name) {
			t.Errorf("--%s: %v", option.Name, err)
		}
	}
}

func FuzzComment(f *testing.F) {
	for _, body := range slices.Concat(commanding, silent) {
		f.Add(body)
	}
	for line := range commands {
		f.Add(trigger + " " + line)
	}
	for line := range mistakes {
		f.Add(trigger + " " + line)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if !utf8.ValidString(body) {
			t.Skip("an event is JSON")
		}
		plain := lineEnds.Replace(body)
		for _, inert := range []string{"> " + strings.ReplaceAll(plain, "\n", "\n> "), "    " + strings.ReplaceAll(plain, "\n", "\n    ")} {
			if lines := parseDocument(inert).commandLines(); len(lines) > 0 {
				t.Fatalf("%q has the commands %q", inert, lines)
			}
		}
		if lines := parseDocument(body).commandLines(); len(lines) > 0 {
			checkCommand(t, lines)
		}
	})
}

func checkCommand(t *testing.T, lines []string) {
	c, err := parseCommand(lines)
	if err != nil {
		reply := parseDocument(errorReply(err))
		if !usage.Is(err) || len(reply.commandLines()) > 0 || strings.Count(reply.remarks(), "<") != 2 || strings.ContainsAny(reply.remarks(), "@#[") {
			t.Fatalf("the error %v gives the reply %q", err, reply.raw)
		}
		return
	}
	for name, values := range c.settings {
		if !slices.Contains(harmless, name) {
			t.Fatalf("--%s was accepted", name)
		}
		for _, value := range values {
			if words, err := splitWords(quoteWord(value)); err != nil || !slices.Equal(words, []string{value}) {
				t.Fatalf("%q is spelt %s, which reads as %q, %v", value, quoteWord(value), words, err)
			}
		}
	}
	checkRoundTrip(t, state{Version: stateVersion, Options: c.settings})
}
