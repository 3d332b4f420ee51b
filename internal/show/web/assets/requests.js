// What the waiting costs each kind of request.

function requests(view) {
  if (!view.isWholeModel) {
    return empty(`A saved page counts requests only over the whole trace. ${askElsewhere(view)}`);
  }
  if (model.requests.length === 0) {
    return empty(
      "There are no requests here. Builds without edits know those of net/http; mark others with contention.Request.",
    );
  }
  const head = [
    heading("Request"),
    ["Count", "p50", "p99"].map(numberHeading),
    ["Waiting, of their time", "Of the slowest 1%", "Behind the slowest"].map(heading),
  ];
  const everyLock = view.lock !== null && html("p", { class: "faint" }, "These figures are for all locks and queues.");
  return card(table("requests", head, model.requests.map(requestRow)), everyLock);
}

function requestRow(request) {
  const tail = request.slowest;
  const culprit = tail.behind[0];
  const cause = culprit?.cause;
  const doing = cause && html("div", { class: "under" }, causeLabel(cause.cause), " ", faint(siteText(cause)));
  return html("tr", { "data-key": request.name }, [
    codeCell(request.name),
    numberCell(count(request.count), request.count),
    numberCell(duration(request.p50_ns), request.p50_ns),
    numberCell(duration(request.p99_ns), request.p99_ns),
    shareCell(Math.min(request.wait_ns, request.total_ns), request.total_ns),
    shareCell(Math.min(tail.wait_ns, tail.total_ns), tail.total_ns),
    codeCell(culprit && `${culprit.lock}, held by ${siteText(culprit.holder)}`, doing),
  ]);
}
