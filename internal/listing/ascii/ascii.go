// Package ascii classifies single bytes, for code that sees every line of a large log and cannot
// afford to decode runes. It imports nothing.
package ascii

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is a to z, in either case.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// IsHex reports whether c is a hexadecimal digit, in either case.
func IsHex(c byte) bool { return IsDigit(c) || (c|0x20)-'a' < 6 }

// IsSpace reports whether c is a space or a tab.
func IsSpace(c byte) bool { return c == ' ' || c == '\t' }

// Count returns the length of the longest prefix of s whose bytes all satisfy is.
func Count[T string | []byte](s T, is func(byte) bool) int {
	n := 0
	for n < len(s) && is(s[n]) {
		n++
	}
	return n
}
