package resolver

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
)

// fingerprint identifies a state by its CSVs and their owners. Names are not
// enough, since a CSV can differ from the catalog's bundle of that name.
type fingerprint [sha256.Size]byte

func fingerprintOf(s state, result *Result) (f fingerprint) {
	for _, in := range s.installed {
		f = f.with(bundlePrint(in.Bundle))
	}
	for _, subscription := range s.subscriptions {
		if v, _ := result.Verdict(subscription.Name); v.Installed != nil {
			f = f.with(sha256.Sum256(fmt.Appendf(nil, "%q owns %q", v.Subscription, v.Installed.Name())))
		}
	}
	return f
}

func bundlePrint(b *catalog.Bundle) fingerprint {
	return sha256.Sum256(fmt.Appendf(nil, "%q has %q", b.Name(), b.Properties()))
}

// with adds another's members, in whatever order.
func (f fingerprint) with(other fingerprint) fingerprint {
	subtle.XORBytes(f[:], f[:], other[:])
	return f
}
