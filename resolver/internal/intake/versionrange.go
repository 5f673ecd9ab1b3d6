package intake

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

// misleading matches forms that parse, but not as people mean them: "^1.x" is
// exactly 1.0.0, "1.x.x" is 1.0.x, "!=1.2.x" is empty, and a lone "-" or "!" vanishes.
var misleading = regexp.MustCompile(`[~^]|(^|[ <>=!])v\d|\.x\.x|!=? *\d+(\.\d+)?\.x|(^| )[^ <>=]( |$)|[<>=] *$`)

// parseVersionRange is stricter than a catalog's ranges, which must mean what they mean to OLM.
func parseVersionRange(source string) (*catalog.Range, error) {
	versions, err := catalog.ParseRange(strings.TrimSpace(source))
	if err != nil {
		return nil, err
	}
	if misleading.MatchString(source) {
		return nil, fmt.Errorf(`version range %q would not mean what it seems to: write it like ">=1.2.0 <2.0.0" or "1.2.x"`, source)
	}
	return &versions, nil
}
