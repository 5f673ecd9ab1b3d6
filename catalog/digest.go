package catalog

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Digest returns "sha256:" and a hash of all that the snapshot holds. Snapshots
// of equal content have equal digests, in whatever order it was read. Positions,
// and what Describe learns, are no part of that. Digests from different releases of
// this library are not comparable.
func (s *Snapshot) Digest() string {
	s.digestOnce.Do(func() {
		hash := sha256.New()
		w := bufio.NewWriter(hash)
		for _, p := range s.packages {
			p.describe(w)
		}
		for _, p := range s.problems {
			_, _ = fmt.Fprintf(w, "problem %s %t %t %q\n", p.Reason, p.Rejected, p.Harmless, p)
		}
		_ = w.Flush() // a hash accepts everything
		s.digest = "sha256:" + hex.EncodeToString(hash.Sum(nil))
	})
	return s.digest
}

func (p *Package) describe(w io.Writer) {
	_, _ = fmt.Fprintf(w, "package %q %q\n", p.name, p.deprecation)
	for _, c := range p.channels {
		_, _ = fmt.Fprintf(w, "channel %q %q %t\n", c.name, c.deprecation, c == p.defaultChannel)
		for _, e := range c.entries {
			_, _ = fmt.Fprintf(w, "entry %q %q %q %v\n", e.bundle.name, e.replaces, e.skips, e.skipRange)
		}
	}
	_, _ = fmt.Fprintf(w, "deprecated %q\n", p.declared.deprecated)
	for _, b := range p.bundles {
		b.describe(w)
	}
}

func (b *Bundle) describe(w io.Writer) {
	m := b.declaredMetadata()
	_, _ = fmt.Fprintf(w, "bundle %q %q %q %x %v\n", b.name, b.image, b.Deprecation(), b.Manifests(), b.Err())
	_, _ = fmt.Fprintf(w, "metadata %q %t %q %t %q %t %q\n",
		m.minKubeVersion, m.installModes == nil, m.installModes, m.relatedImages == nil, m.relatedImages, m.ownsAPIServices, m.suggestedNamespace)
	for _, p := range b.properties {
		_, _ = fmt.Fprintf(w, "property %q %s\n", p.propertyType, p.value)
	}
}
