package options

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2.1.2006", "1.2.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006",
	}
	clockLayouts = []string{"", "T15:04:05", "T15:04", " 15:04:05", " 15:04"}
	zoneLayouts  = []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700", " UTC", " GMT"}
)

// parseDate reads a date in any of the layouts. It refuses an ambiguous one, such as 01/02/2025.
func parseDate(value string) (time.Time, error) {
	value = strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(value, ", ", " ")), " "))
	layouts := []string{"Mon Jan 2 15:04:05 2006 -0700"} // git's
	for _, day := range dayLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				layouts = append(layouts, day+clock+zone)
			}
		}
	}
	var found time.Time
	for _, layout := range layouts {
		t, err := time.Parse(layout, value)
		t = t.UTC().Truncate(time.Second)
		switch {
		case err != nil || t.Year() < 1970:
		case !found.IsZero() && !t.Equal(found):
			return time.Time{}, fmt.Errorf("that date reads two ways; write %s or %s", found.Format(time.DateOnly), t.Format(time.DateOnly))
		default:
			found = t
		}
	}
	if found.IsZero() {
		return found, errors.New("give a date like 2025-09-19 or 2025-09-19T19:00:00Z; without a zone it is UTC")
	}
	return found, nil
}
