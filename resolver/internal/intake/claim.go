package intake

import "github.com/bulkhead/bulkhead/catalog"

// Claim is what a namespace can hold only one bundle of: a package or else an API.
type Claim struct {
	Package string
	API     catalog.API
}
