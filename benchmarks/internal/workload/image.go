package workload

import (
	"io/fs"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

// Image returns a catalog as catalog images hold one: at least 100 MB of indented JSON,
// with icons, related images and CSV metadata. It is [Published] under many names.
func Image(tb testing.TB) Catalog {
	const leastBytes = 100 << 20
	config, err := declcfg.LoadFS(tb.Context(), Published(tb).FS)
	if err != nil {
		tb.Fatal(err)
	}
	rendered := format{"catalog.json", declcfg.WriteJSON}
	copies := 1 + leastBytes/rendered.save(tb, "once", renamed(config, "")).size(tb)
	image := rendered.save(tb, "image", repeated(config, int(copies)))
	if size := image.size(tb); size < leastBytes {
		tb.Fatalf("the catalog has only %d bytes", size)
	}
	return image
}

// size returns the total size of the catalog's files.
func (c Catalog) size(tb testing.TB) (total int64) {
	err := fs.WalkDir(c.FS, ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return total
}
