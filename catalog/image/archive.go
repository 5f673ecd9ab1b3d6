package image

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zstd"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/blobs"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

// linkComment marks a file of an archive that is a link in the image.
const linkComment = "link"

// archive is one folder of an image, zipped in memory. The zip's comment is the
// folder's path.
type archive struct {
	files *zip.Reader
	links map[string]bool
}

func openArchive(zipped []byte) (*archive, error) {
	files, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return nil, err
	}
	files.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	a := &archive{files: files, links: map[string]bool{}}
	for _, file := range files.File {
		if file.Comment == linkComment {
			a.links[file.Name] = true
		}
	}
	return a, nil
}

func (a *archive) root() string { return a.files.Comment }

func (a *archive) catalog(limits catalog.Limits) blobs.Files {
	return blobs.Files{FS: a, Root: a.root(), Limits: limits}
}

// Open refuses links. Their targets may not have been kept, and reading them as
// empty would make the catalog smaller.
func (a *archive) Open(name string) (fs.File, error) {
	if a.links[name] {
		return nil, source.Errorf(catalog.ReasonInvalidContent, "%s is a link: put the file itself in the image, or list it in .indexignore", name)
	}
	return a.files.Open(name)
}

// draft is an archive whose files are numbered as they are added, and of which
// only some may be kept.
type draft struct {
	buffer bytes.Buffer
	writer *zip.Writer
	added  int
}

func newDraft() *draft {
	d := new(draft)
	d.writer = zip.NewWriter(&d.buffer)
	d.writer.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor(
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true)))
	return d
}

func (d *draft) add(header zip.FileHeader, content io.Reader) (number int, err error) {
	header.Method = zstd.ZipMethodWinZip
	file, err := d.writer.CreateHeader(&header)
	if err != nil {
		return 0, err
	}
	d.added++
	_, err = io.Copy(file, content)
	return d.added - 1, err
}

// finish returns the archive of the numbered files.
func (d *draft) finish(root string, numbers []int) ([]byte, error) {
	if err := d.writer.Close(); err != nil {
		return nil, err
	}
	all, err := openArchive(d.buffer.Bytes())
	if err != nil {
		return nil, err
	}
	zipped := bytes.NewBuffer(make([]byte, 0, d.buffer.Len()+len(root)))
	w := zip.NewWriter(zipped)
	if err := w.SetComment(root); err != nil {
		return nil, err
	}
	for _, number := range numbers {
		if err := w.Copy(all.files.File[number]); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return zipped.Bytes(), err
}
