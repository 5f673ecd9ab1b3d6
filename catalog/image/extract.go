package image

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/zstd"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// cover says what an entry hides in the layers beneath its own.
type cover uint8

const (
	coverName cover = 1 << iota
	coverChildren
)

// extractor copies one folder of an image into a zip archive in memory. It reads
// the top layer first, so that it never stores a file that another replaces.
// (mutate.Extract ignores opaque whiteouts, and so would revive deleted files.)
type extractor struct {
	root                     string
	catalogBytes, imageBytes int64

	archive      *zip.Writer
	stored       int64
	layer        io.LimitedReader // what it may still read carries over between layers
	above, fresh map[string]cover // from the layers above, and from this one
	links        map[string]bool
}

// extract returns a file system that holds root, as a container would see it.
func extract(img v1.Image, root string, catalogBytes, imageBytes int64) (fs.FS, error) {
	layers, err := img.Layers()
	if err != nil {
		return nil, err
	}
	var buffer bytes.Buffer
	x := extractor{
		root: root, catalogBytes: catalogBytes, imageBytes: imageBytes,
		archive: zip.NewWriter(&buffer), layer: io.LimitedReader{N: imageBytes},
		above: map[string]cover{}, links: map[string]bool{},
	}
	x.archive.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor(
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true)))
	for i, layer := range slices.Backward(layers) {
		if err := x.addLayer(layer); err != nil {
			return nil, fmt.Errorf("layer %d of %d: %w", i+1, len(layers), err)
		}
	}
	if err := x.archive.Close(); err != nil {
		return nil, err
	}
	files, err := zip.NewReader(bytes.NewReader(buffer.Bytes()), int64(buffer.Len()))
	if err != nil {
		return nil, err
	}
	files.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	if _, err := fs.Stat(files, root); err != nil {
		return nil, source.Errorf(catalog.ReasonInvalidContent, "it has no folder /%s, which its label names", root)
	}
	return linkless{files, x.links}, nil
}

func (x *extractor) addLayer(layer v1.Layer) error {
	content, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	x.layer.R, x.fresh = content, map[string]cover{}
	err = x.addEntries(tar.NewReader(&x.layer))
	switch {
	case x.layer.N <= 0:
		return source.TooLarge("the image", x.imageBytes)
	case errors.Is(err, tar.ErrHeader):
		return source.Errorf(catalog.ReasonInvalidContent, "it is not a tar archive")
	}
	for name, hides := range x.fresh {
		x.above[name] |= hides
	}
	return err
}

func (x *extractor) addEntries(entries *tar.Reader) error {
	for {
		header, err := entries.Next()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a cut connection
			_, err = io.Copy(io.Discard, &x.layer) // the digest is verified at the very end
			return err
		case err != nil:
			return err
		case header.Size > x.layer.N:
			return source.TooLarge("the image", x.imageBytes)
		}
		if err := x.addEntry(header, entries); err != nil {
			return err
		}
	}
}

func (x *extractor) addEntry(header *tar.Header, content io.Reader) error {
	const longestPath, headerBytes = 4096, 512
	name, hides, whiteout := effect(header)
	inside := within(name, x.root)
	switch {
	case !inside && !within(x.root, name):
		return nil
	case len(name) > longestPath:
		return source.TooLarge("a file's name", longestPath)
	}
	stores := inside && !whiteout && name != "." && !x.hidden(name)
	if x.stored += headerBytes + int64(len(name)); stores {
		x.stored += header.Size
	}
	if x.stored > x.catalogBytes {
		return source.TooLarge("total size", x.catalogBytes)
	}
	if x.fresh[name] |= hides; !stores {
		return nil
	}
	switch header.Typeflag {
	case tar.TypeDir:
		name += "/"
	case tar.TypeLink, tar.TypeSymlink:
		x.links[name] = true
	}
	file, err := x.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zstd.ZipMethodWinZip})
	if err == nil {
		_, err = io.Copy(file, content)
	}
	return err
}

// effect returns the path that an entry adds or deletes, and what that hides.
func effect(header *tar.Header) (name string, hides cover, whiteout bool) {
	name = relative(header.Name)
	switch folder, base := path.Split(name); {
	case base == opaqueWhiteout:
		return relative(folder), coverChildren, true
	case strings.HasPrefix(base, whiteoutPrefix):
		return folder + strings.TrimPrefix(base, whiteoutPrefix), coverName | coverChildren, true
	case header.Typeflag == tar.TypeDir:
		return name, coverName, false
	default:
		return name, coverName | coverChildren, false
	}
}

// hidden reports whether a layer above has replaced or deleted the path.
func (x *extractor) hidden(name string) bool {
	for by := coverName; x.above[name]&by == 0; name, by = path.Dir(name), coverChildren {
		if name == "." {
			return false
		}
	}
	return true
}

// relative returns a path of the image in the form that package fs wants.
func relative(name string) string { return cmp.Or(path.Clean("/" + name)[1:], ".") }

func within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// linkless refuses to open links. Their targets may not have been kept, and
// reading them as empty would make the catalog smaller.
type linkless struct {
	files fs.FS
	links map[string]bool
}

func (l linkless) Open(name string) (fs.File, error) {
	if l.links[name] {
		return nil, source.Errorf(catalog.ReasonInvalidContent, "%s is a link: put the file itself in the image, or list it in .indexignore", name)
	}
	return l.files.Open(name)
}
