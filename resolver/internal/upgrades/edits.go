package upgrades

import (
	"slices"

	"github.com/bulkhead/bulkhead/resolver"
)

// EditsOf returns the edits that carry out a remedy: its own, and then its later switches.
func EditsOf(remedy resolver.Remedy) []Edit {
	name := remedy.Subscription.Name
	edits := []Edit{{Apply: func(request resolver.Request) resolver.Request { return withRemedy(request, remedy) }}}
	for _, next := range remedy.Then {
		edits = append(edits, Edit{
			Due: func(step Step) bool {
				v, _ := step.Answer.Verdict(name)
				return v.Installed != nil && v.Installed.Name() == next.At.Name() && (next.Midway || len(step.Answer.Changes) == 0)
			},
			Apply: func(request resolver.Request) resolver.Request { return WithChannel(request, name, next.Channel) },
		})
	}
	return edits
}

// WithChannel returns a copy of the request in which a subscription follows another channel.
func WithChannel(request resolver.Request, subscription, channel string) resolver.Request {
	request.Subscriptions = slices.Clone(request.Subscriptions)
	for i, s := range request.Subscriptions {
		if s.Name == subscription {
			request.Subscriptions[i].Channel = channel
		}
	}
	return request
}

func withRemedy(request resolver.Request, remedy resolver.Remedy) resolver.Request {
	request.Subscriptions = slices.DeleteFunc(slices.Clone(request.Subscriptions), func(s resolver.Subscription) bool {
		return s.Name == remedy.Subscription.Name
	})
	if remedy.Kind != resolver.RemedyRemove {
		request.Subscriptions = append(request.Subscriptions, remedy.Subscription)
	}
	request.Installed = slices.DeleteFunc(slices.Clone(request.Installed), func(installed resolver.Installed) bool {
		return remedy.Uninstalls != nil && installed.Bundle.Name() == remedy.Uninstalls.Name()
	})
	return request
}
