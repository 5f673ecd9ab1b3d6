package image

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// diskCache keeps archives and journals in files, each followed by a checksum. Any fault is a
// miss. The zero diskCache keeps nothing.
type diskCache struct {
	dir   string
	limit int64
}

// cacheFile matches the files that the cache writes, finished or not.
var cacheFile = regexp.MustCompile(`^[0-9a-f]{64}(\.\d+)?$`)

func openDiskCache(parent string, limit int64) diskCache {
	const private = 0o700
	dir := filepath.Join(parent, "catalogs-v1")
	if parent == "" || os.MkdirAll(dir, private) != nil || os.Chmod(dir, private) != nil { // only its owner can
		return diskCache{}
	}
	return diskCache{dir, limit}
}

func (d diskCache) enabled() bool { return d.dir != "" }

func (d diskCache) path(key contentKey) string {
	return filepath.Join(d.dir, hex.EncodeToString(key[:]))
}

func checksum(key contentKey, content []byte) []byte {
	hash := sha256.New()
	hash.Write(key[:])
	hash.Write(content)
	return hash.Sum(nil)
}

// get returns what was put under the key, or nil.
func (d diskCache) get(key contentKey) []byte {
	if !d.enabled() {
		return nil
	}
	file, err := os.ReadFile(d.path(key))
	end := len(file) - sha256.Size
	if err != nil || end < 0 || !bytes.Equal(file[end:], checksum(key, file[:end])) {
		return nil
	}
	_ = os.Chtimes(d.path(key), time.Time{}, time.Now()) // the least recently used goes first
	return file[:end]
}

func (d diskCache) put(key contentKey, content []byte) {
	size := int64(len(content) + sha256.Size)
	if size > d.limit {
		return
	}
	d.shrinkTo(d.limit - size)
	file, err := os.CreateTemp(d.dir, filepath.Base(d.path(key))+".*")
	if err != nil {
		return
	}
	_, contentErr := file.Write(content)
	_, checksumErr := file.Write(checksum(key, content))
	if errors.Join(contentErr, checksumErr, file.Close()) != nil || os.Rename(file.Name(), d.path(key)) != nil {
		_ = os.Remove(file.Name())
	}
	d.shrinkTo(d.limit) // others may have written meanwhile
}

// shrinkTo removes the oldest files, those that a killed process left included.
func (d diskCache) shrinkTo(limit int64) {
	entries, _ := os.ReadDir(d.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && cacheFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), cmp.Compare(a.Name(), b.Name()))
	})
	var total int64
	for _, file := range files {
		total += file.Size()
		if total > limit {
			_ = os.Remove(filepath.Join(d.dir, file.Name()))
		}
	}
}
