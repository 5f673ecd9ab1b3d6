package words

import (
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

const (
	messageSize     = 256
	requirementSize = 80 // so that a long constraint leaves room for the rest
)

// oneLine fits a message to a status condition. Clauses come most important
// first, so it drops a last one that has little room rather than cut it.
func oneLine(message string) string {
	const shortestClause = 60
	message = text.Plain(message)
	if len(message) <= messageSize {
		return message
	}
	if end := strings.LastIndex(message[:messageSize], "; "); end > messageSize-shortestClause {
		return message[:end]
	}
	return text.Clip(message, messageSize)
}

func located(b cause.Located) string {
	if b.Catalog == nil {
		return "installed " + text.Bundle(b.Bundle)
	}
	return text.Bundle(b.Bundle)
}

func requirement(r *catalog.Requirement) string { return text.Clip(r.String(), requirementSize) }

// distinct words the requirements, and says each once.
func distinct(requirements []*catalog.Requirement) (words []string) {
	said := map[string]bool{}
	for _, r := range requirements {
		if word := requirement(r); !said[word] {
			said[word], words = true, append(words, word)
		}
	}
	return words
}

func requires(b cause.Located, r *catalog.Requirement) string {
	return located(b) + " requires " + requirement(r)
}

// authorSays quotes a constraint's failureMessage, if it has one.
func authorSays(r *catalog.Requirement) string {
	if r.FailureMessage() == "" {
		return ""
	}
	return "; its author says: " + text.Fold(r.FailureMessage())
}

// IDs returns those of the catalogs, or nil.
func IDs(catalogs []*intake.Catalog) (ids []catalog.ID) {
	for _, c := range catalogs {
		ids = append(ids, c.ID)
	}
	return ids
}

func catalogs(ids []catalog.ID, conjunction string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return text.List(names, conjunction, 3)
}

func claim(c intake.Claim) string {
	if c.Package == "" {
		return c.API.String()
	}
	return "package " + c.Package
}

func onlyOne(c intake.Claim) string {
	if c.Package == "" {
		return "a namespace can hold only one provider of " + c.API.String()
	}
	return "a namespace can hold only one " + c.Package
}

func onlyOneEach(packages []string) string {
	return "a namespace can hold only one each of " + text.List(packages, "and", 4)
}

func didYouMean(near []string) string { return "; did you mean " + text.List(near, "or", 3) + "?" }

func channels(s *intake.Subscription) string {
	if len(s.Channels) == 1 {
		return "channel " + s.Channels[0].Name() + " of " + s.Catalog.String()
	}
	return s.Catalog.String()
}

// skippedBy follows the name of a bundle that is in no order.
func skippedBy(by *catalog.Bundle) string {
	if by == nil {
		return "is cut off from the head of its channel"
	}
	return "is skipped by " + text.Version(by)
}
