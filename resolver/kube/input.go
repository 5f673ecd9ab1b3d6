package kube

// inputRecord is what reading has shown, beside the objects.
type inputRecord struct{}
