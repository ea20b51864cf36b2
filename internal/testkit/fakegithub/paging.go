package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// paged answers with the page of items that the call asks for.
func paged[T any](call *apiCall, items []T, render func(T) Object) apiReply {
	return pagedBy(call, 30, items, render)
}

func pagedBy[T any](call *apiCall, usualSize int, items []T, render func(T) Object) apiReply {
	query := call.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = cmp.Or(min(max(size, 0), 100), usualSize), max(page, 1)
	rendered := []Object{}
	for _, item := range items[min((page-1)*size, len(items)):min(page*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	reply := success(rendered)
	if last := (len(items) + size - 1) / size; page < last {
		link := func(page int, relation string) string {
			query.Set("page", strconv.Itoa(page))
			return fmt.Sprintf(`<http://%s%s?%s>; rel="%s"`, call.Host, call.URL.Path, query.Encode(), relation)
		}
		reply.Header = http.Header{"Link": {strings.Join([]string{link(page+1, "next"), link(last, "last")}, ", ")}}
	}
	return reply
}
