package options

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/reponame"
	"github.com/perfprune/perfprune/internal/usage"
)

// asText returns the value unchanged, and refuses one that is blank.
func asText(value string) (string, error) {
	if strings.TrimSpace(value) == "" {
		return "", errors.New("the value is empty; give one, or leave the option out")
	}
	return value, nil
}

// oneOf returns a parser that accepts any of the choices, ignoring case.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(value string) (T, error) {
		var names []string
		for _, choice := range choices {
			if strings.EqualFold(value, string(choice)) {
				return choice, nil
			}
			names = append(names, string(choice))
		}
		return "", fmt.Errorf("use %s", usage.Alternatives(names))
	}
}

func parseSwitch(value string) (bool, error) {
	choice, err := oneOf("true", "false")(value)
	return choice == "true", err
}

func parseRepository(value string) (string, error) {
	if !reponame.Valid(value) {
		return "", errors.New("write OWNER/NAME, as in vllm-project/vllm-ascend")
	}
	return value, nil
}

// parseThread reads the number of a pull request or an issue.
func parseThread(value string) (int, error) {
	n := history.ParsePR(value)
	if n == 0 {
		return 0, errors.New("give a number, as in 2917")
	}
	return n, nil
}

func parseBudget(value string) (int, error) {
	if strings.EqualFold(value, "none") {
		return 0, nil
	}
	n, err := strconv.ParseUint(value, 10, 31)
	if err != nil || n == 0 {
		return 0, errors.New("give a whole number from 1, or none")
	}
	return int(n), nil
}

func parseKey(value string) (string, error) {
	if len(value) > 100 {
		return "", errors.New("a key has at most 100 bytes")
	}
	return asText(value)
}

// quantity is a number and a unit. It refuses three decimals, since "1,000" may mean one thousand.
var quantity = regexp.MustCompile(`^(\d{1,6}(?:[.,]\d{1,2})?|0[.,]\d+) *([a-z%]*)$`)

// parseQuantity reads a number, with a decimal point or comma, and its unit in lower case.
func parseQuantity(value string) (amount float64, unit string, ok bool) {
	m := quantity.FindStringSubmatch(strings.ToLower(strings.TrimSpace(value)))
	if m == nil {
		return 0, "", false
	}
	amount, err := strconv.ParseFloat(strings.Replace(m[1], ",", ".", 1), 64)
	return amount, m[2], err == nil
}

func parseAge(value string) (time.Duration, error) {
	const longest = 100 * 365 * 24 // hours; a Duration overflows not far above
	amount, unit, ok := parseQuantity(value)
	hours := amount * map[string]float64{
		"h": 1, "hour": 1, "hours": 1, "d": 24, "day": 24, "days": 24, "w": 168, "week": 168, "weeks": 168,
	}[unit]
	age := time.Duration(min(hours, longest) * float64(time.Hour)).Round(time.Second)
	if !ok || age == 0 {
		return 0, errors.New("give a number above zero with the unit h, d or w, as in 14d")
	}
	return age, nil
}

func parseDuration(value string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ReplaceAll(strings.ToLower(value), " ", ""))
	if err != nil || d <= 0 {
		return 0, errors.New("give a time above zero with the unit s, m or h, as in 30m or 1h30m")
	}
	return d, nil
}

// parsePercent reads a percentage as a fraction, so "5%" and "5" give 0.05. It refuses a bare
// number above 0 and up to 1, which could be meant as either.
func parsePercent(value string) (float64, error) {
	amount, unit, ok := parseQuantity(value)
	switch {
	case ok && unit == "" && amount > 0 && amount <= 1:
		return 0, fmt.Errorf("that may mean %.4g%% or %.4g%%; write the percent sign", amount, amount*100)
	case !ok || unit != "" && unit != "%":
		return 0, errors.New("give a percentage, as in 5%")
	}
	return amount / 100, nil
}
