package text

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// ObjectName returns s if it is a valid Kubernetes object name. Otherwise it
// returns a valid likeness, with a hash of s to keep it distinct.
func ObjectName(s string) string {
	const longest, hashBytes = 253, 4
	if len(s) <= longest && isSubdomain(s) {
		return s
	}
	likeness := strings.Join(strings.FieldsFunc(strings.ToLower(s), notAlphanumeric), "-")
	likeness = likeness[:min(len(likeness), longest-1-2*hashBytes)]
	sum := sha256.Sum256([]byte(s))
	return strings.TrimPrefix(likeness+"-"+hex.EncodeToString(sum[:hashBytes]), "-")
}

func notAlphanumeric(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }

func isSubdomain(s string) bool {
	for label := range strings.SplitSeq(s, ".") {
		if label == "" || label[0] == '-' || label[len(label)-1] == '-' ||
			strings.ContainsFunc(label, func(r rune) bool { return r != '-' && notAlphanumeric(r) }) {
			return false
		}
	}
	return true
}
