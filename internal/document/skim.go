package document

import "bytes"

// The functions here skim JSON: they follow only its quotes and brackets, which is
// several times as quick as decoding. Of malformed text they make no sense, but do no harm.

// measure counts the punctuation that is outside strings.
func measure(value []byte) (values int64, deepest int) {
	depth := 0
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			i = endOfString(value, i) - 1
		case '{', '[':
			values, depth = values+1, depth+1
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		case ',':
			values++
		}
	}
	return values, deepest
}

// Outline returns the top levels of a value. The objects and lists below them are
// emptied, as are strings of more than a kilobyte.
func Outline(value []byte, levels int) []byte {
	const longest = 1 << 10
	var outline []byte
	depth, copied := 0, 0
	cut := func(from, to int) { outline, copied = append(outline, value[copied:from]...), to }
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			end := endOfString(value, i)
			if depth <= levels && end-i > longest {
				cut(i+1, end-1)
			}
			i = end - 1
		case '{', '[':
			if depth++; depth == levels+1 {
				cut(i+1, i+1)
			}
		case '}', ']':
			if depth--; depth == levels {
				copied = i
			}
		}
	}
	return append(outline, value[copied:]...)
}

// endOfString returns the offset after the string whose quote is at start.
func endOfString(value []byte, start int) int {
	for end := start + 1; ; end++ {
		quote := bytes.IndexByte(value[end:], '"')
		if quote < 0 {
			return len(value)
		}
		end += quote
		backslashes := 0
		for value[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}
