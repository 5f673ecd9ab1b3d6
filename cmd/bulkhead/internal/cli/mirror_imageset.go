package cli

import (
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

func writeImageSet(c Console, p *printer.Page, a *cargo) {
	a.warnOfCaveats(c)
	images := map[*mirror.Catalog]string{}
	for _, needed := range a.set.Catalogs {
		e := a.editionOf(needed)
		image, known := e.image(a.presentVersion)
		if !known {
			c.warn(fmt.Sprintf("the image of catalog %s is not known: put it in place of %s", e, image))
		}
		images[needed] = image
	}
	p.Verbatim(string(a.set.ImageSet(func(c *mirror.Catalog) string { return images[c] })))
}

// image returns the catalog's image or, if that is not known, a placeholder that oc-mirror refuses.
func (e edition) image(present string) (image string, known bool) {
	if image, ok := strings.CutPrefix(e.location, "docker://"); ok {
		return redact.Location(image), true
	}
	source, tagged := declared{spec: e.spec}, true
	if e.version != "" && e.location != "" {
		source, tagged = source.movedTo(e.version, present)
	}
	if source.spec.Image == "" || !tagged {
		return "<image of " + e.String() + ">", false
	}
	return redact.Location(source.spec.Image), true
}
