package history

import "testing"

func TestSubjectPR(t *testing.T) {
	for subject, want := range map[string]int{
		"Speed up the parser (#12)":                   12,
		"Speed up the parser (continues #9) (#12)":    12,
		"Speed up the parser (#9) (#12)":              12,
		"Speed up the parser (#12 2/3)":               12,
		`Rename the "fast" mode (#12)`:                12,
		`Rename (#12) the "fast" mode`:                12,
		`Support 5" disks (#12)`:                      12,
		`Revert "A title that was cut… (#12)`:         12,
		`Revert "Speed up the parser (#9)" (#12)`:     12,
		`Revert "Revert "Speed up (#7)" (#9)" (#12)`:  12,
		"Merge pull request #12 from dev/fix-#9":      12,
		"Auto merge of #12 - dev:fix, r=dev":          12,
		"Rollup merge of #12 - dev:fix, r=dev":        12,
		`Revert "Speed up the parser (#9)"`:           0,
		`Revert "Speed up the parser (#9) "`:          0,
		`Revert "Revert "Speed up (#7)" (#9)"`:        0,
		`Revert “Speed up the parser (#9)”`:           0,
		`Revert 'Speed up the parser (#9)'`:           0,
		`Revert "Merge pull request #9 from dev/fix"`: 0,
		"Fixes #9":                                        0,
		"Start the cycle (batch #1)":                      0,
		"Port a fix (other/project#9)":                    0,
		"Merge branch 'fix-#9'":                           0,
		"An absurd number (#123456789012345678901234567)": 0,
	} {
		if got := SubjectPR(subject); got != want {
			t.Errorf("SubjectPR(%q) = %d, want %d", subject, got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	for subject, want := range map[string]string{
		"Speed  up (#12)":              "Speed up",
		`Revert "Speed up (#9)" (#12)`: `Revert "Speed up (#9)"`,
		`Revert "Speed up (#9)"`:       `Revert "Speed up (#9)"`,
	} {
		if got := Title(subject); got != want {
			t.Errorf("Title(%q) = %q, want %q", subject, got, want)
		}
	}
}

func TestOwnPR(t *testing.T) {
	const url = "https://github.com/acme/engine/pull/"
	for message, want := range map[string]int{
		"Tune (#9)\n\nPull Request resolved: " + url + "12":                   12,
		"Tune\n\nSummary: Pull Request resolved: " + url + "12":               12,
		"Tune\n\nPR-URL: https://github.com/ACME/engine/pull/12":              12,
		"Tune (#12)\n\nPR-URL: " + url + "12\nPR-URL: " + url + "9":           12,
		"Tune (#12)\n\nPR-URL: https://github.com/acme/engine-private/pull/1": 12,
		"Tune\n\nPR-URL: https://github.com/acme/engine-private/pull/1":       0,
		"Tune\n\nRefs: " + url + "9":                                          0,
		"Tune\n\nThe original said:\n\n    PR-URL: " + url + "9":              0,
	} {
		if got := OwnPR(&Commit{Message: message}, "acme/engine"); got != want {
			t.Errorf("OwnPR(%q) = %d, want %d", message, got, want)
		}
	}
}
