package textio

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func describeTable(text string) string {
	table, err := NewTable(strings.NewReader(text), func(cells []string) bool { return slices.Contains(cells, "id") })
	if err != nil {
		return err.Error()
	}
	var rows []string
	for row, err := range table.Rows() {
		if err != nil {
			return err.Error()
		}
		rows = append(rows, fmt.Sprintf("%d:%s=%s", row.Line, row.Cell(slices.Index(table.Header, "id")), row.Cell(slices.Index(table.Header, "name"))))
	}
	return strings.Join(rows, " ")
}

func TestTable(t *testing.T) {
	for text, want := range map[string]string{
		"id,name\n1,a\n2":                             "2:1=a 3:2=",
		"My, title\r\r;;\r Name ; ID \ra,b;1\r;\r":    "5:1=a,b",
		"sep=|\nid|name\n1|a;b":                       "3:1=a;b",
		"id\tname\n1\t\"a\" b\n2\tc \"d\"":            `2:1="a" b 3:2=c "d"`,
		"\"id\", \"name\"\n1, \"a,\n\"\"b\"\"\"\n2,c": "2:1=a,\n\"b\" 4:2=c",
		"id,name\n=\"007\",'a\n\"=\"\"08\"\"\",'b'":   "2:007=a 3:08='b'",
		"id,name\n1,a\nID,Name\n\uFEFF2,b":            "2:1=a 4:2=b",
		"a,b\n1,2":                                    "no header row",
		"id,name\n1,\"a\n2,b":                         `line 2: a cell opens a quote and does not close it; add the missing "`,
		"id,name\n1,\"a\n2,\"b\"":                     `line 2: a cell opens a quote and does not close it; add the missing "`,
	} {
		if got := describeTable(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
