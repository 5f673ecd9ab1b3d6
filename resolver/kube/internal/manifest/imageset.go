package manifest

import "github.com/bulkhead/bulkhead/catalog"

const imageSetKind = "ImageSetConfiguration"

// ImageSet is a file that holds oc-mirror's configuration.
type ImageSet struct {
	// Position is that of the file's first ImageSetConfiguration.
	Position catalog.Position
	// Text is the whole file, as it was saved.
	Text []byte
}

const headBytes = 4 << 20

// head keeps a stream's text, unless it is longer than headBytes.
type head struct {
	bytes []byte
	cut   bool
}

func (h *head) Write(p []byte) (int, error) {
	if h.cut = h.cut || len(h.bytes)+len(p) > headBytes; !h.cut {
		h.bytes = append(h.bytes, p...)
	}
	return len(p), nil
}
