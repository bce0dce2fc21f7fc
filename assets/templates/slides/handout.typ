// The handout's layout, in Typst. Its words and pictures come from the lesson, as data.
#let lesson = json("lesson.json")
#let (ink, muted, rule) = ("ink", "muted", "rule").map(role => rgb(lesson.colours.at(role)))

#set document(title: lesson.title, date: none)
#set text(
  font: lesson.fonts,
  weight: 500,
  size: 10pt,
  fill: ink,
  lang: lesson.language,
  region: lesson.region,
)
#set par(leading: 0.55em)
#set block(spacing: 3.5mm)
#set page(
  paper: lesson.paper,
  margin: (x: 12mm, top: 12mm, bottom: 16mm),
  footer: context {
    set text(size: 8pt, fill: muted)
    grid(
      columns: (1fr, auto),
      gutter: 8mm,
      (lesson.title, lesson.course).filter(words => words != "").join(" · "),
      counter(page).display("1 / 1", both: true),
    )
  },
)
#show " = ": [~=~]
#show title: set text(size: 22pt, weight: 600)
#show heading: set text(size: 13pt, weight: 600)
#show heading: set block(above: 5mm, below: 2.5mm)

#grid(
  columns: (1fr, auto),
  gutter: 8mm,
  align: horizon,
  stack(
    spacing: 3.5mm,
    ..if lesson.course != "" { (text(size: 11pt, fill: muted, lesson.course),) },
    title(),
  ),
  if lesson.logo != none {
    box(width: 45mm, align(right, image(lesson.logo, height: 14mm, fit: "contain", alt: "Logo")))
  },
)

// A caption is true of its own picture only, so the two share a frame.
#let panel(row) = {
  set block(spacing: 0pt)
  block(image(row.picture, width: 100%, alt: row.alt))
  if row.words != "" { block(inset: (x: 1.3mm, y: 1.7mm), row.words) }
}

#for chapter in lesson.chapters {
  heading(chapter.title)
  let column-count = if chapter.wide and chapter.rows.len() == 1 { 1 } else { lesson.columns }
  set text(size: if column-count > 2 { 8.5pt } else { 10pt })
  for rows in chapter.rows.chunks(column-count) {
    let panels = grid(
      columns: (1fr,) * column-count,
      column-gutter: 2.5mm,
      ..rows.map(row => grid.cell(stroke: 0.5pt + rule, inset: 1pt, panel(row))),
    )
    // A caption stays on its picture's page, unless it is longer than a page.
    block(spacing: 2.5mm, layout(space => {
      let is-long = measure(panels, width: space.width).height > space.height
      block(breakable: is-long, panels)
    }))
  }
}

#if lesson.credit != "" {
  v(6mm, weak: true)
  text(size: 8pt, fill: muted, [Data: #lesson.credit])
}

// The scenes from which [handout.stills] leaves pictures out, on a page with no pictures.
#if lesson.transcripts.len() > 0 {
  pagebreak(weak: true)
  heading[The full narration]
  for transcript in lesson.transcripts {
    heading(level: 2, text(size: 10pt, transcript.title))
    par(transcript.words)
  }
}
