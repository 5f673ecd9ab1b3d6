package blobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/folder"
)

const ignoreFile = ".indexignore"

// listFiles returns the catalog's files in lexical order. No folder is pruned,
// because a later pattern can bring back a file under an ignored one.
func listFiles(ctx context.Context, fsys fs.FS, root string, ignoreLimit int64) ([]string, error) {
	var files []string
	var patterns []gitignore.Pattern
	err := folder.Walk(ctx, fsys, root, func(name string, entry fs.DirEntry) error {
		if entry.IsDir() {
			more, err := readPatterns(fsys, name, ignoreLimit)
			patterns = append(patterns, more...)
			return err
		}
		if entry.Name() != ignoreFile && !gitignore.NewMatcher(patterns).Match(segments(name), false) {
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

func readPatterns(fsys fs.FS, dir string, limit int64) ([]gitignore.Pattern, error) {
	name := path.Join(dir, ignoreFile)
	file, err := fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(document.Text(file), limit))
	if err != nil {
		return nil, err
	}
	if int64(len(content)) == limit {
		return nil, fmt.Errorf("%s is %w of %d bytes", name, document.ObjectBytes, limit)
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, segments(dir)))
		}
	}
	return patterns, nil
}

// blameBundle says so if the files that failed to load are those of a bundle.
func blameBundle(files []string, err error) error {
	i := slices.IndexFunc(files, func(name string) bool {
		return strings.HasSuffix("/"+name, "/metadata/annotations.yaml") || strings.HasSuffix(name, ".clusterserviceversion.yaml")
	})
	if i < 0 || catalog.ReasonOf(err) != catalog.ReasonInvalidContent {
		return err
	}
	return &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: fmt.Errorf("%s: %w", files[i], errBundle)}
}

func segments(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}
