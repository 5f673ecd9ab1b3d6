package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// inputFlags say which files hold the cluster's objects.
type inputFlags struct {
	files []string
}

func (f *inputFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.files, "filename", "f", nil, "read objects from `PATH`: a file, a folder of .yaml, .yml and .json files, or - (repeatable)")
}

// read adds the files' objects. It returns notes, each a sentence, on what it passed over.
func (f *inputFlags) read(ctx context.Context, objects *kube.Objects, stdin io.Reader) (notes []string, err error) {
	for _, path := range f.files {
		var err error
		switch info, statErr := os.Stat(path); {
		case path == "-":
			err = objects.Read(ctx, "standard input", stdin)
		case strings.Contains(path, "://"):
			err = errors.New("-f takes a file, a folder or -, not a URL")
		case statErr == nil && info.IsDir():
			err = readFolder(ctx, objects, path)
		default:
			err = readFile(ctx, objects, path)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func readFolder(ctx context.Context, objects *kube.Objects, folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir() || hidden || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return nil
		}
		return readFile(ctx, objects, filepath.Join(folder, name))
	})
}

func readFile(ctx context.Context, objects *kube.Objects, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return objects.Read(ctx, path, file)
}
