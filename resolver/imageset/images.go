package imageset

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

type blockedImage struct {
	node    *yaml.Node
	pattern *regexp.Regexp
}

// Blocks reports whether one of the file's blockedImages matches an image, and where.
func (c *Config) Blocks(image string) (catalog.Position, bool) {
	for _, b := range c.blocked {
		if b.pattern.MatchString(image) {
			return c.position(b.node), true
		}
	}
	return catalog.Position{}, false
}

// mendImages looks at the images of all that is kept. oc-mirror copies only those that are listed as related, so a
// bundle's own image, if it is not, goes among the additionalImages.
func (c *Config) mendImages(ctx context.Context) (findings []finding.Finding) {
	for _, o := range c.operators {
		source, bound := c.source(o)
		if !bound {
			continue
		}
		bundles := o.bundles(source.Snapshot)
		_, _ = source.Snapshot.Describe(ctx, bundles...) // a failure leaves images unknown, which is told below
		var unknown, unlisted []*catalog.Bundle
		told := map[string]bool{}
		for _, b := range bundles {
			related, known := b.RelatedImages()
			if !known {
				unknown = append(unknown, b)
				continue
			}
			if i := slices.IndexFunc(related, uncopyable); i >= 0 && !told[b.Package()] {
				findings, told[b.Package()] = append(findings, c.refusedImage(o, b, related[i])), true
			}
			if b.Image() != "" && !slices.Contains(related, b.Image()) && !slices.Contains(c.additional, b.Image()) {
				unlisted, c.additional = append(unlisted, b), append(c.additional, b.Image())
			}
		}
		findings = append(findings, c.uncopied(o, unknown, unlisted)...)
	}
	return findings
}

// bundles returns all that are kept, by package and version.
func (o *operator) bundles(snapshot *catalog.Snapshot) (bundles []*catalog.Bundle) {
	for _, s := range o.selections(snapshot) {
		p, all := snapshot.Package(s.name), kept{}
		if p == nil {
			continue
		}
		for _, some := range s.filter(p, o.full, recent).kept {
			all.add(nil, some...)
		}
		bundles = append(bundles, all[nil]...)
	}
	return bundles
}

func uncopyable(image string) bool {
	n := parseImage(image)
	return n.tag == "" && n.digest == "" || strings.Contains(image, "oci://")
}

func (c *Config) refusedImage(o *operator, b *catalog.Bundle, image string) finding.Finding {
	at := c.position(o.node)
	if s := o.selection(b.Package()); s != nil {
		at = c.position(s.node, o.node)
	}
	f := errorAt(at, finding.RefusedByOCMirror, b.Package(),
		fmt.Sprintf("oc-mirror fails on %q, a related image of %s: it takes only a registry's images, by tag or digest", image, text.Bundle(b)),
		"ask its publisher to name a tag or digest, or mirror that bundle by other means")
	f.Bundles = []string{b.Name()}
	return f
}

func (c *Config) uncopied(o *operator, unknown, unlisted []*catalog.Bundle) (findings []finding.Finding) {
	list := func(bundles []*catalog.Bundle, word func(*catalog.Bundle) string) string {
		return text.List(slice.Map(bundles, word), "and", 3)
	}
	at := c.position(o.node)
	if len(unknown) > 0 {
		f := errorAt(at, finding.NotChecked, o.image, "the related images of "+list(unknown, (*catalog.Bundle).Name)+" are not known", "read the catalog from its image or its files")
		f.Severity, f.Unchecked = resolver.SeverityNote, finding.RefusedByOCMirror
		findings = append(findings, f)
	}
	if len(unlisted) > 0 {
		f := errorAt(at, finding.NotMirrored, o.image,
			"oc-mirror would not copy the image of "+list(unlisted, (*catalog.Bundle).Name)+", which is not among the bundle's relatedImages",
			placed(at, "add "+list(unlisted, (*catalog.Bundle).Image)+" to additionalImages"))
		f.Severity, f.Bundles = resolver.SeverityWarning, slice.Map(unlisted, (*catalog.Bundle).Name)
		findings = append(findings, f)
	}
	return findings
}
