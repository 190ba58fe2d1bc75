package events

import "container/list"

// roster keeps members in the order that they joined. Joining and leaving
// take constant time, so a script's many listeners cost no more than it asked for.
type roster[T any] struct{ members list.List }

// join adds a member. leave may be called more than once.
func (r *roster[T]) join(member T) (leave func()) {
	element := r.members.PushBack(member)
	return func() { r.members.Remove(element) }
}

// snapshot returns the members as they are now.
func (r *roster[T]) snapshot() []T {
	all := make([]T, 0, r.members.Len())
	for element := r.members.Front(); element != nil; element = element.Next() {
		all = append(all, element.Value.(T))
	}
	return all
}

// shift removes the first member, if there is one, and returns it.
func (r *roster[T]) shift() (member T, ok bool) {
	if r.members.Len() == 0 {
		return member, false
	}
	return r.members.Remove(r.members.Front()).(T), true
}
