from greenroom.engine.request import Token


def run(engine, requests):
    """The Done or Failed of each request, all submitted at once."""
    for id, request in enumerate(requests):
        engine.submit(id, request)
    ends = {}
    while engine.busy:
        ends |= {event.id: event for event in engine.step() if not isinstance(event, Token)}
    return [ends[id] for id in range(len(requests))]


def best(engine, request):
    return run(engine, [request])[0].candidates[0]
