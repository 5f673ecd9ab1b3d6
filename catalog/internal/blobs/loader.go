package blobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// loader makes one snapshot of streams, which it may read at once.
type loader struct {
	builder *recorder
	budget  *document.Budget

	mu    sync.Mutex
	tally tally
}

// tally is what can be judged only once every stream has been read.
type tally struct {
	packages   []string
	deprecated []string // the package of each olm.deprecations object
	bundles    int
	templates  []template // the first of each stream
}

func newLoader(limits catalog.Limits, builder *recorder) *loader {
	builder.Limits = limits.WithDefaults()
	return &loader{builder: builder, budget: document.NewBudget(source.StreamLimits(builder.Limits))}
}

func (l *loader) read(ctx context.Context, r io.Reader, file string) error {
	blobs := blobReader{builder: l.builder, file: file}
	if err := document.Walk(ctx, r, l.budget, blobs.add); err != nil {
		return streamError(file, err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tally.packages = append(l.tally.packages, blobs.tally.packages...)
	l.tally.deprecated = append(l.tally.deprecated, blobs.tally.deprecated...)
	l.tally.bundles += blobs.tally.bundles
	l.tally.templates = append(l.tally.templates, blobs.tally.templates...)
	return nil
}

func (l *loader) build() (*catalog.Snapshot, error) {
	slices.SortFunc(l.tally.templates, func(a, b template) int { return cmp.Compare(a.at.File, b.at.File) })
	for _, t := range l.tally.templates {
		if l.tally.bundles == 0 {
			return nil, &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: t}
		}
		l.builder.AddProblem(catalog.Problem{Reason: catalog.ProblemTemplate, Message: t.Error(), Harmless: true})
	}
	slices.Sort(l.tally.packages)
	slices.Sort(l.tally.deprecated)
	for i, pkg := range l.tally.deprecated {
		problem := catalog.Problem{Reason: catalog.ProblemInvalidDeprecation, Package: pkg, Rejected: true}
		_, declared := slices.BinarySearch(l.tally.packages, pkg)
		switch {
		case !declared:
			problem.Message = "an " + schemaDeprecations + " object names it, but it is never declared"
		case i > 0 && l.tally.deprecated[i-1] == pkg:
			problem.Message = "it has more than one " + schemaDeprecations + " object"
		default:
			continue
		}
		l.builder.AddProblem(problem)
		if err := l.builder.Err(); err != nil {
			return nil, err
		}
	}
	return l.builder.Build(), nil
}

// streamError names the stream, and says whether its content is to blame. It passes nil on.
func streamError(file string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s%w", prefix(file), err)
	if _, unread := errors.AsType[document.ReadError](err); unread || errors.Is(err, document.ErrTooLarge) {
		return typed(err)
	}
	return &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: err}
}

func prefix(file string) string {
	if file == "" {
		return ""
	}
	return file + ": "
}

func typed(err error) error { return &catalog.Error{Reason: catalog.ReasonOf(err), Err: err} }
