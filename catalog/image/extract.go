package image

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// extractor copies one folder of an image into a draft. It reads the top layer
// first, so that it never stores a file that another layer replaces.
// (mutate.Extract ignores opaque whiteouts, and so would revive deleted files.)
type extractor struct {
	bounds
	root     string
	followed []symlink // what led to root

	draft  *draft
	kept   []int // numbers in the draft
	stored int64
	unread io.LimitedReader // what it may still read carries over between layers
	above  covers
}

// bounds limit the folder and the whole image, after decompression.
type bounds struct {
	folderBytes, imageBytes int64
	folderLimit, imageLimit document.Limit // what raises each
}

func (b bounds) imageTooLarge() error {
	return source.TooLarge("the image", b.imageLimit, b.imageBytes)
}

// entry is an entry of a layer that is in the folder, or on the way to it.
type entry struct {
	name     string
	hides    cover
	whiteout bool
	stored   bool
	number   int      // in the draft, if it is stored
	detour   *symlink // if the way to the folder leads through it
}

// extract returns an archive of the folder, as a container would see it. Each
// link on the way to the folder costs another pass over the layers.
func extract(img v1.Image, folder string, bounds bounds) ([]byte, error) {
	const mostLinks = 4
	layers, err := img.Layers()
	if err != nil {
		return nil, err
	}
	root, followed := folder, []symlink(nil)
	for len(followed) <= mostLinks {
		x := extractor{bounds: bounds, root: root, followed: followed, draft: newDraft(), unread: io.LimitedReader{N: bounds.imageBytes}, above: covers{}}
		detour, err := x.addLayers(layers)
		switch {
		case err != nil:
			return nil, err
		case detour != nil:
			root, followed = detour.follow(root), append(followed, *detour)
		case len(x.kept) == 0 && root != ".":
			return nil, source.Errorf(catalog.ReasonInvalidContent, "it has no folder /%s", root)
		default:
			return x.draft.finish(root, x.kept)
		}
	}
	return nil, source.Errorf(catalog.ReasonInvalidContent, "the way to its folder /%s leads through more than %d links", folder, mostLinks)
}

// addLayers stops early if the way to the folder leads through a link.
func (x *extractor) addLayers(layers []v1.Layer) (detour *symlink, err error) {
	for i, layer := range slices.Backward(layers) {
		entries, err := x.readLayer(layer, i)
		if err != nil {
			return nil, fmt.Errorf("layer %d of %d: %w", i+1, len(layers), err)
		}
		if detour := x.keepVisible(entries); detour != nil {
			return detour, nil
		}
	}
	return nil, nil
}

// keepVisible keeps those of a layer's entries that no later one replaces. A
// whiteout deletes only from the layers beneath its own.
func (x *extractor) keepVisible(entries []entry) (detour *symlink) {
	later := covers{}
	for _, e := range slices.Backward(entries) {
		switch {
		case e.whiteout:
			continue
		case later.hide(e.name) || x.above.hide(e.name):
		case e.detour != nil:
			return e.detour
		case e.stored:
			x.kept = append(x.kept, e.number)
		}
		later[e.name] |= e.hides
	}
	for _, e := range entries {
		x.above[e.name] |= e.hides
	}
	return nil
}

func (x *extractor) readLayer(layer v1.Layer, index int) ([]entry, error) {
	content, err := layer.Uncompressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	x.unread.R = content
	entries, err := x.readEntries(tar.NewReader(&x.unread), index)
	switch {
	case x.unread.N <= 0:
		return nil, x.imageTooLarge()
	case errors.Is(err, tar.ErrHeader):
		return nil, source.Errorf(catalog.ReasonInvalidContent, "it is not a tar archive")
	}
	return entries, err
}

func (x *extractor) readEntries(archive *tar.Reader, layer int) ([]entry, error) {
	var entries []entry
	for {
		header, err := archive.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a cut connection
			_, err = io.Copy(io.Discard, &x.unread) // the digest is verified at the very end
			return entries, err
		case err != nil:
			return nil, err
		case header.Size > x.unread.N:
			return nil, x.imageTooLarge()
		}
		e := x.locate(header, layer)
		if !within(e.name, x.root) && !within(x.root, e.name) {
			continue
		}
		if err := x.count(e, header); err != nil {
			return nil, err
		}
		if e.stored {
			e.number, err = x.draft.add(zipHeader(e.name, header), archive)
			if err != nil {
				return nil, err
			}
		}
		entries = append(entries, e)
	}
}

// locate says where an entry lands: one that is written through a link lands at its target.
func (x *extractor) locate(header *tar.Header, layer int) entry {
	var e entry
	e.name, e.hides, e.whiteout = effect(header)
	for _, link := range x.followed {
		if layer >= link.layer && e.name != link.name && within(e.name, link.name) {
			e.name = link.follow(e.name)
		}
	}
	switch {
	case e.whiteout || e.name == ".":
	case header.Typeflag == tar.TypeSymlink && within(x.root, e.name):
		e.detour = newSymlink(e.name, header.Linkname, layer)
	case within(e.name, x.root) && len(e.name) <= longestPath:
		e.stored = !x.above.hide(e.name)
	}
	return e
}

const longestPath = 4096

func (x *extractor) count(e entry, header *tar.Header) error {
	const headerBytes = 512
	if max(len(e.name), len(header.Linkname)) > longestPath {
		return source.Errorf(catalog.ReasonTooLarge, "a file's name is longer than %d bytes", longestPath)
	}
	x.stored += headerBytes + int64(len(e.name)+len(header.Linkname))
	if e.stored {
		x.stored += header.Size
	}
	if x.stored > x.folderBytes {
		return source.TooLarge("total size", x.folderLimit, x.folderBytes)
	}
	return nil
}

func zipHeader(name string, header *tar.Header) zip.FileHeader {
	switch header.Typeflag {
	case tar.TypeDir:
		return zip.FileHeader{Name: name + "/"}
	case tar.TypeLink, tar.TypeSymlink:
		return zip.FileHeader{Name: name, Comment: linkComment}
	default:
		return zip.FileHeader{Name: name}
	}
}
