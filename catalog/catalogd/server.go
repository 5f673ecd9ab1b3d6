package catalogd

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/turn"
)

// server is where one catalog is served.
type server struct {
	client *http.Client
	target *url.URL
}

// get returns a response of status 200 or, if a time is given, 304.
func (s server) get(ctx context.Context, ifModifiedSince string) (*http.Response, error) {
	// Left to the transport, gzip would hide how the body ends.
	request := &http.Request{Method: http.MethodGet, URL: s.target, Header: http.Header{"Accept-Encoding": {"gzip"}}}
	if ifModifiedSince != "" {
		request.Header.Set("If-Modified-Since", ifModifiedSince)
	}
	response, err := s.client.Do(request.WithContext(ctx))
	if err != nil {
		return nil, errors.Unwrap(err) // always a *url.Error, which quotes the URL
	}
	code := response.StatusCode
	if code == http.StatusOK || code == http.StatusNotModified && ifModifiedSince != "" {
		return response, nil
	}
	_ = response.Body.Close()
	refusal := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	if code == http.StatusNotFound {
		refusal = fmt.Errorf("%w: the catalog's name is wrong, or it is not being served yet", refusal)
	}
	return nil, &catalog.Error{Reason: catalog.ReasonUnreachable, Status: code, Err: refusal}
}

// readBody gives read the content, from which only a whole catalog ends cleanly.
func readBody(ctx context.Context, response *http.Response, read func(io.Reader) error) error {
	zipped := strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip")
	if !zipped && endsWithConnection(response) {
		return errors.New("the response has no length, chunks or gzip, so a cut one would pass for a smaller catalog: have the server or its proxy send one of them")
	}
	return turn.Stream(ctx, response.Body, func(body io.Reader) error {
		if !zipped {
			return read(body)
		}
		content, err := gzip.NewReader(body)
		if err != nil {
			return fmt.Errorf("reading its gzip header: %w", err)
		}
		return read(content)
	})
}

func endsWithConnection(response *http.Response) bool {
	return response.Close && response.ProtoMajor < 2 && response.ContentLength < 0 &&
		!response.Uncompressed && !slices.Contains(response.TransferEncoding, "chunked")
}
