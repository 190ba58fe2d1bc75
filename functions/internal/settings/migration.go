package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

const (
	maxClasses     = 100  // of one script
	maxSteps       = 1000 // in one deploy
	maxFormerNames = 8    // of a class; older ones are forgotten
)

// Migrations change which of a script's classes have Durable Objects.
type Migrations struct {
	// OldTag is what the script's tag must be, unless the steps have tags of their own.
	OldTag string `json:"old_tag,omitempty"`
	NewTag string `json:"new_tag,omitempty"`
	Steps  []Step `json:"steps,omitempty"`

	// Exports says how things should stand, by class, in place of steps.
	Exports map[string]Export `json:"exports,omitempty"`
}

// Step is one entry of a wrangler config's migrations. Every class gets a SQLite
// database, whichever list names it.
type Step struct {
	Tag         string     `json:"tag,omitempty"`
	New         []string   `json:"new_classes,omitempty"`
	NewSQLite   []string   `json:"new_sqlite_classes,omitempty"`
	Renamed     []Rename   `json:"renamed_classes,omitempty"`
	Deleted     []string   `json:"deleted_classes,omitempty"`
	Transferred []struct{} `json:"transferred_classes,omitempty"` // refused
}

// Rename gives a class's objects to another name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Export is one entry of a wrangler config's exports.
type Export struct {
	Type      string `json:"type"`
	State     string `json:"state,omitempty"`
	RenamedTo string `json:"renamed_to,omitempty"`
	Container string `json:"container,omitempty"` // refused
}

// Namespace is the objects of one class.
type Namespace struct {
	Class string `json:"class"`
	ID    uint64 `json:"id,string"` // never reused; zero until it is stored

	// Formerly keeps other scripts' bindings working after a rename.
	Formerly []string `json:"formerly,omitempty"`
}

// Classes is the outcome of a script's migrations so far.
type Classes struct {
	MigrationTag string      `json:"migration_tag,omitempty"`
	Namespaces   []Namespace `json:"namespaces,omitempty"`
}

// Names returns the classes in order.
func (c Classes) Names() (names []string) {
	for _, ns := range c.Namespaces {
		names = append(names, ns.Class)
	}
	slices.Sort(names)
	return names
}

// Find returns the namespace of a class, by its name or else by a former one.
func (c Classes) Find(class string) (Namespace, bool) {
	i := c.index(class)
	if i < 0 {
		i = slices.IndexFunc(c.Namespaces, func(ns Namespace) bool { return slices.Contains(ns.Formerly, class) })
	}
	if i < 0 {
		return Namespace{}, false
	}
	return c.Namespaces[i], true
}

func (c Classes) index(class string) int {
	return slices.IndexFunc(c.Namespaces, func(ns Namespace) bool { return ns.Class == class })
}

// Migrate returns what the steps that are still to be taken make of c.
func (c Classes) Migrate(m Migrations) (Classes, error) {
	steps, err := m.pending(c)
	if err != nil || len(steps) == 0 {
		return c, err
	}
	c.MigrationTag, c.Namespaces = cmp.Or(m.NewTag, steps[len(steps)-1].Tag, c.MigrationTag), slices.Clone(c.Namespaces)
	if len(c.MigrationTag) > maxName {
		return c, fmt.Errorf("a migration's tag may be at most %d bytes", maxName)
	}
	for _, step := range steps {
		if err := c.take(step); err != nil {
			return c, fmt.Errorf("migration %.70q: %w", cmp.Or(step.Tag, c.MigrationTag), err)
		}
	}
	return c, nil
}

func (m Migrations) pending(c Classes) ([]Step, error) {
	switch {
	case len(m.Steps) > maxSteps || len(m.Exports) > maxSteps:
		return nil, fmt.Errorf("there are more than %d migrations or exports", maxSteps)
	case len(m.Steps) == 0:
		return m.declared(c)
	case len(m.Exports) > 0:
		return nil, errors.New("give either migrations or exports, not both")
	case m.Steps[0].Tag != "":
		return after(m.Steps, c.MigrationTag)
	case m.OldTag != c.MigrationTag:
		return nil, fmt.Errorf("the migrations follow the tag %.70q, but the script is at %q", m.OldTag, c.MigrationTag)
	}
	return m.Steps, nil
}

// after returns the steps that follow the one tagged done, or all if none is, as wrangler does.
func after(steps []Step, done string) ([]Step, error) {
	places := map[string]int{}
	for i, step := range steps {
		if step.Tag == "" || places[step.Tag] != 0 {
			return nil, fmt.Errorf("each migration needs a tag of its own, and number %d has %.70q", i+1, step.Tag)
		}
		places[step.Tag] = i + 1
	}
	// The config may be older than the script, and a deletion in it long past.
	if done != "" && places[done] == 0 && slices.ContainsFunc(steps, func(s Step) bool { return len(s.Deleted) > 0 }) {
		return nil, fmt.Errorf("the migrations delete a class, and lack the script's tag %q: put it back in its place", done)
	}
	return steps[places[done]:], nil
}

// declared returns the steps that bring c into line with the exports. A class
// that they leave out is never deleted for that.
func (m Migrations) declared(c Classes) ([]Step, error) {
	var step Step
	for _, class := range slices.Sorted(maps.Keys(m.Exports)) {
		switch e, exists := m.Exports[class], c.index(class) >= 0; {
		case e.Type == "worker":
		case e.Type != "durable-object" || e.Container != "" || !slices.Contains([]string{"", "created", "deleted", "renamed"}, e.State):
			return nil, fmt.Errorf("export %.70q: only Workers, and Durable Objects that are created, renamed or deleted, are supported", class)
		case e.State == "deleted" && exists:
			step.Deleted = append(step.Deleted, class)
		case e.State == "renamed" && exists:
			step.Renamed = append(step.Renamed, Rename{class, e.RenamedTo})
		case cmp.Or(e.State, "created") == "created" && !exists:
			step.New = append(step.New, class)
		}
	}
	for _, r := range step.Renamed {
		step.New = slices.DeleteFunc(step.New, func(class string) bool { return class == r.To })
	}
	if len(step.New)+len(step.Renamed)+len(step.Deleted) == 0 {
		return nil, nil
	}
	return []Step{step}, nil
}

func (c *Classes) take(step Step) error {
	if len(step.Transferred) > 0 {
		return errors.New("transferred_classes is not supported")
	}
	for _, class := range step.Deleted {
		i := c.index(class)
		if i < 0 {
			return fmt.Errorf("there is no class %.70q to delete", class)
		}
		c.Namespaces = slices.Delete(c.Namespaces, i, i+1)
	}
	for _, r := range step.Renamed {
		i := c.index(r.From)
		if i < 0 {
			return fmt.Errorf("there is no class %.70q to rename", r.From)
		}
		if err := c.checkFree(r.To); err != nil {
			return err
		}
		ns := &c.Namespaces[i]
		ns.Class, ns.Formerly = r.To, append([]string{r.From}, ns.Formerly[:min(len(ns.Formerly), maxFormerNames-1)]...)
	}
	for _, class := range slices.Concat(step.New, step.NewSQLite) {
		if err := c.checkFree(class); err != nil {
			return err
		}
		if c.Namespaces = append(c.Namespaces, Namespace{Class: class}); len(c.Namespaces) > maxClasses {
			return fmt.Errorf("a script may have at most %d classes", maxClasses)
		}
	}
	return nil
}

func (c Classes) checkFree(class string) error {
	if c.index(class) >= 0 {
		return fmt.Errorf("the class %.70q already has Durable Objects", class)
	}
	return checkName("class name", class)
}
