package ascii

func IsDigit(c byte) bool { return c-'0' <= 9 }

func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func IsHex(c byte) bool { return IsDigit(c) || (c|0x20)-'a' < 6 }

func IsSpace(c byte) bool { return c == ' ' || c == '\t' }

// Count returns how many of the first bytes of s satisfy is.
func Count[T string | []byte](s T, is func(byte) bool) int {
	n := 0
	for n < len(s) && is(s[n]) {
		n++
	}
	return n
}
