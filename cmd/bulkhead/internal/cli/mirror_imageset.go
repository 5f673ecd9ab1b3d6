package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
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
	image = e.Image()
	if e.version != "" && e.Location != "" && !strings.HasPrefix(e.Location, "docker://") {
		moved, tagged := (&clusters.Catalog{Spec: e.Spec}).On(e.version, present)
		if image = moved.Image(); !tagged {
			image = ""
		}
	}
	return cmp.Or(image, "<image of "+e.String()+">"), image != ""
}
