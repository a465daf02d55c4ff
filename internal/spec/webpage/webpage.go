// Package webpage describes a web page and its address, as a browser reports them and the gate
// reads them. It does no I/O, so it knows nothing of what a host's name resolves to.
package webpage

import "slices"

// Page is the data of a browser's observation.
type Page struct {
	Title    string    `json:"title"`
	Elements []Element `json:"elements"`
	Forms    []Form    `json:"forms,omitempty"`
	// Notes say what else happened, such as a dialog that was dismissed or a frame that was blocked.
	Notes []string `json:"notes,omitempty"`
}

// Element is something on a page that can be acted on.
type Element struct {
	// ID stays the same for as long as the element is in its document.
	ID int `json:"id"`
	Control
	// InForm counts the page's forms from 1.
	InForm int `json:"inForm,omitempty"`
}

// Control is what an element is, and what state it is in.
type Control struct {
	// Role is link, button, textbox, select, checkbox or radio, unless the page gives another.
	Role string `json:"role"`
	// Name is the text that a person sees on the element or in its label.
	Name     string   `json:"name"`
	Value    string   `json:"value,omitempty"`
	Options  []string `json:"options,omitempty"`
	Checked  bool     `json:"checked,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
	// Password is set for a field that hides what is typed in it.
	Password bool   `json:"password,omitempty"`
	Href     string `json:"href,omitempty"`
	// Submits is set for a button that sends its form.
	Submits *Submission `json:"submits,omitempty"`
	// Near is the text of the control's row, or around one in no form, which tells one row's button from the next.
	Near string `json:"near,omitempty"`
	// Frame is the address of the frame that the control is in, if it is in one.
	Frame string `json:"frame,omitempty"`
}

// Submission is where a button sends its form.
type Submission struct {
	// Method is GET, POST or DIALOG.
	Method string `json:"method"`
	URL    string `json:"url"`
}

// Form is what a form shows and would send. That of an element in no form has all the page's fields.
type Form struct {
	Text string `json:"text"`
	// Fields has the hidden ones too. A name that repeats is numbered: "tag", "tag#2".
	Fields map[string]string `json:"fields"`
	// Digest is of the text and the fields before any was shortened or masked.
	Digest string `json:"digest"`
}

// Target is an element with all that gives it meaning. It becomes part of an action's
// arguments, so rules can read it and an approval holds only while it stays the same.
type Target struct {
	// Page is the address of the page that it is on.
	Page string `json:"page"`
	Control
	Form *Form `json:"form,omitempty"`
}

// Target describes the element with that ID on the page at address.
func (p Page) Target(address string, id int) (Target, bool) {
	i := slices.IndexFunc(p.Elements, func(element Element) bool { return element.ID == id })
	if i < 0 {
		return Target{}, false
	}
	element := p.Elements[i]
	target := Target{Page: address, Control: element.Control}
	if element.InForm >= 1 && element.InForm <= len(p.Forms) {
		target.Form = &p.Forms[element.InForm-1]
	}
	return target, true
}
