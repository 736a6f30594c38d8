presets:
  balanced:
    description: Everyday chat. Start here.
    temperature: 0.6
    top_k: 40
    top_p: 0.9
    repetition_penalty: 1.1
    best_of: auto
  steady:
    description: Top-k sampling, kept cool. For personas that should stay on the subject.
    temperature: 0.5
    top_k: 20
    repetition_penalty: 1.1
    best_of: auto
  lively:
    description: Top-p sampling, warmer. For banter and stories.
    temperature: 0.7
    top_p: 0.9
    no_repeat_ngram_size: 3
    best_of: auto
  wild:
    description: Min-p sampling, hot. For surprises that are still sentences.
    temperature: 1.3
    min_p: 0.08
  typical:
    description: Typical sampling. For when replies are too predictable, since it can skip the obvious word.
    temperature: 0.8
    typical_p: 0.8
  picky:
    description: Samples sixteen replies and takes the best. For fewer non sequiturs, at twice the time.
    temperature: 0.65
    top_p: 0.9
    no_repeat_ngram_size: 3
    best_of: 16
  quick:
    description: One sample, streamed as it is written. For a slow or busy machine.
    temperature: 0.7
    top_k: 40
    top_p: 0.9
    repetition_penalty: 1.1
  greedy:
    description: Always the likeliest token. For tests and repeatable answers; it tends to loop.
  beams:
    description: Beam search. For short, safe answers to questions of fact.
    num_beams: 4
    early_stopping: true
    no_repeat_ngram_size: 3
  beam-sample:
    description: Beam search with sampling. For tidy sentences that vary from one time to the next.
    num_beams: 3
    temperature: 0.9
    top_k: 50
    no_repeat_ngram_size: 3
