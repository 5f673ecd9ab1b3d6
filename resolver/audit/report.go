package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
)

// reporter makes the findings of one package.
type reporter struct {
	*auditor
	pkg       string
	survey    *survey
	allowance *allowance                // for explaining, and for trying edits
	tried     int                       // users, in trying edits
	scales    map[string]versions.Scale // by channel
}

// scale ranks a channel's entries in both catalogs or, for no channel, the package's bundles.
func (r *reporter) scale(channel string) versions.Scale {
	if r.scales[channel] != nil {
		return r.scales[channel]
	}
	var bundles []*catalog.Bundle
	for _, p := range []*catalog.Package{r.older.Package(r.pkg), r.audited.Package(r.pkg)} {
		if p != nil && channel == "" {
			bundles = append(bundles, p.Bundles()...)
		} else if p != nil && p.Channel(channel) != nil {
			bundles = append(bundles, members(p, p.Channel(channel))...)
		}
	}
	r.scales[channel] = versions.NewScale(bundles)
	return r.scales[channel]
}

// finding starts one, and also returns its bundles in words.
func (r *reporter) finding(code Code, severity resolver.Severity, channel string, bundles []string) (f Finding, span string) {
	f = Finding{Code: code, Severity: severity, Package: r.pkg, Channel: channel, Bundles: r.scale(channel).Sorted(bundles)}
	var last string
	if len(f.Bundles) > 0 {
		last = f.Bundles[len(f.Bundles)-1]
	}
	f.Position = r.audited.Position(r.pkg, channel, last)
	return f, r.scale(channel).Words(f.Bundles)
}

func (f Finding) saying(message, next string) Finding {
	f.Message, f.Next = text.Plain(message), text.Plain(next)
	return f
}

// harmed makes the finding for users who are harmed alike.
func (r *reporter) harmed(ctx context.Context, alike []harm) (Finding, error) {
	order := r.scale(alike[0].channel)
	newest := slices.MaxFunc(alike, func(a, b harm) int { return order.Compare(a.bundle, b.bundle) })
	var names []string
	for _, h := range alike {
		names = append(names, h.bundle)
	}
	f, span := r.finding(newest.code, resolver.SeverityWarning, newest.channel, names)
	if newest.loss != nil {
		return f.saying(wordLoss(alike, span)), nil
	}
	f.Reason = newest.refusal.verdict.Reason
	if newest.code == CodeStranded || newest.atHead {
		f.Severity = resolver.SeverityError
	}
	why, err := r.why(ctx, newest)
	if err != nil {
		return Finding{}, err
	}
	if newest.code == CodeUninstallable {
		return f.saying(wordUninstallable(newest, span, why), advice(f.Reason)), nil
	}
	stuck := r.newStranding(alike)
	fix, err := r.findEdit(ctx, stuck)
	f.Edit = fix.entries
	return f.saying(r.wordStranded(stuck, span, why), fix.words), err
}
