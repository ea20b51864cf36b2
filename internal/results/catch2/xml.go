package catch2

import (
	"encoding/xml"
	"math"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// xmlPath is the position in the XML reporter's output.
type xmlPath struct {
	titles      []string // the open test case and sections
	inBenchmark bool
}

// xmlLine reads one line of the XML reporter, which writes each element on a line of its own.
// Reading by line also works for XML that lies in a log or is cut off. All times are in nanoseconds.
func (r *reader) xmlLine(text string) {
	token, _ := xml.NewDecoder(strings.NewReader(text)).RawToken() // a line that is not XML gives nil
	switch element := token.(type) {
	case xml.StartElement:
		r.startElement(element)
	case xml.EndElement:
		if element.Name.Local == "Section" && len(r.xml.titles) > 0 {
			r.xml.titles = r.xml.titles[:len(r.xml.titles)-1]
		} else if element.Name.Local == "BenchmarkResults" && r.xml.inBenchmark {
			r.add(strings.Join(r.xml.titles, " / "))
			r.xml.inBenchmark = false
		}
	}
}

func (r *reader) startElement(element xml.StartElement) {
	attributes := map[string]string{}
	for _, attribute := range element.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	switch name := element.Name.Local; {
	case name == "TestCase":
		r.xml.titles = []string{attributes["name"]}
	case name == "Section" && len(r.xml.titles) < maxTitleLines:
		r.xml.titles = append(r.xml.titles, attributes["name"])
	case name == "BenchmarkResults":
		r.xml.inBenchmark = true
		r.current = measure.Metric{Name: attributes["name"], Count: format.Int(attributes["samples"]), Value: math.NaN()}
	case !r.xml.inBenchmark:
	case name == "mean":
		r.current.Value = format.Float(attributes["value"])
	case name == "standardDeviation":
		r.current.Spread = format.Float(attributes["value"])
	case name == "failed":
		r.fail()
		r.xml.inBenchmark = false
	}
}
