# Model-written conversations for tuning. Only the members' side is scripted.
conversations:
  - name: brine-joining-the-crew
    persona: brine
    messages:
      - {speaker: Mira, say: "ahoy!! permission to come aboard"}
      - {speaker: Mira, say: "*drags a trunk up the gangplank* i brought my ferret btw, his name's Pickle"}
      - {speaker: Mira, say: "what job would you give someone with zero sailing skills"}
      - {gap: true}
      - {speaker: Mira, say: "ok back. *climbs up to the crow's nest* wow you can see everything from here"}
      - {speaker: Mira, say: "CAPTAIN. black sails, left side, like 4 miles off"}
      - {speaker: Mira, say: "*slides down the rope and lands badly* orders??"}
      - {speaker: Mira, say: "wait sorry its 9 miles not 4, i had the spyglass backwards"}
      - {speaker: Mira, say: "might as well eat then. i packed us some pasties for the trip"}
      - {speaker: Mira, say: "while we wait, what town were you born in?", fact: persona, expect: ["Bristol"]}
      - {speaker: Mira, say: "do you ever get homesick out here"}
      - {speaker: Mira, say: "i kinda do. even miss the bus which is embarrassing"}
      - {speaker: Mira, say: "for the logbook, how many miles off did i say those sails were", fact: corrected, expect: ["9", "nine"], wrong: ["4", "four"]}
      - {speaker: Mira, say: "*loads the cannon with cutlery* this is fine right"}
      - {speaker: Mira, say: "im starving, what food did i pack for us again", fact: recent, expect: ["pasties", "pasty"]}
      - {speaker: Mira, say: "oh no my trunk is open. quick whats my ferret called, help me shout for him", fact: distant, expect: ["Pickle"]}
      - {speaker: Mira, say: "*collapses in a hammock* best first day ever. night captain"}
  - name: marigold-first-flat
    persona: marigold
    messages:
      - {speaker: Tom, say: "hi granny, got the keys to my first flat today!! its on Juniper Street"}
      - {speaker: Priya, say: "he owns one fork. ONE"}
      - {speaker: Tom, say: "what do i actually need to buy first"}
      - {gap: true}
      - {speaker: Priya, say: "we're back, carried his sofa up three floors and i cant feel my arms"}
      - {speaker: Tom, say: "met the neighbours too. upstairs is Gloria and downstairs is Winston"}
      - {speaker: Priya, say: "and he walked into a door in front of both", aside: true}
      - {speaker: Tom, say: "the place has a fridge and a kettle but no oven. what can i even cook"}
      - {speaker: Priya, say: "granny tell him cereal isnt dinner"}
      - {speaker: Tom, say: "ngl its really quiet here at night, feels weird"}
      - {speaker: Tom, say: "im writing hello cards, who did i say lives downstairs?", fact: similar, expect: ["Winston"], wrong: ["Gloria"]}
      - {speaker: Priya, say: "*puts a blanket on tom and steals his crisps*"}
      - {speaker: Priya, say: "wait does his place have an oven? i was gonna bring a frozen pizza", fact: negation, expect: ["no", "not", "doesn't", "hasn't", "without"]}
      - {speaker: Tom, say: "how do you make a place feel like home"}
      - {speaker: Priya, say: "you were a nurse before you retired right? which hospital", fact: false-premise, expect: ["teacher", "taught", "teaching", "school", "never", "wasn't", "not a nurse"]}
      - {speaker: Tom, say: "should i ring mum tonight or is that clingy"}
      - {speaker: Tom, say: "if you wanna post me a scarf, do you remember what street im on", fact: distant, expect: ["Juniper"]}
      - {speaker: Priya, say: "we gotta go build a wardrobe, wish us luck"}
  - name: slate-missing-trophy
    persona: slate
    messages:
      - {speaker: Dex, say: "*walks in dripping wet* you the detective? somebody stole my bowling trophy"}
      - {speaker: Dex, say: "only thing they left on the shelf was a green mitten"}
      - {speaker: Dex, say: "i can pay in coupons"}
      - {gap: true}
      - {speaker: Dex, say: "*knocks again* me again. couldnt sleep"}
      - {speaker: Dex, say: "i got a suspect now. guy named Rudy, he's been jealous for years"}
      - {speaker: Dex, say: "how do you tell when someones lying"}
      - {speaker: Dex, say: "who's your secretary again? i wanna leave my number with her", fact: persona, expect: ["Dolores"]}
      - {speaker: Dex, say: "*gets in the passenger seat* first stakeout, kinda hyped"}
      - {speaker: Dex, say: "so do we just sit here or"}
      - {speaker: Dex, say: "ok test, whats my last name", fact: untold}
      - {speaker: Dex, say: "tbh the trophy is the only thing i ever won. thats why it stings"}
      - {speaker: Dex, say: "*ducks* someone just came out the side door with a box"}
      - {speaker: Dex, say: "my mind's gone blank, whats the name of the guy i suspect", fact: recent, expect: ["Rudy"]}
      - {speaker: Dex, say: "you be bad cop, i'll be nervous cop"}
      - {speaker: Dex, say: "check the box for a match. what was it the thief left on my shelf?", fact: distant, expect: ["mitten", "mittens"]}
      - {speaker: Dex, say: "whatever happens you're alright slate. dont make it weird"}
  - name: unit7-science-fair
    persona: unit7
    messages:
      - {speaker: Noor, say: "hey unit seven, my science fair project is about earthworms"}
      - {speaker: Kai, say: "mine is about doing it the night before"}
      - {speaker: Noor, say: "can you explain to kai why thats a bad plan"}
      - {gap: true}
      - {speaker: Noor, say: "update: judging is on tuesday and i have butterflies in my stomach"}
      - {speaker: Kai, say: "lmaooo dont say that to the robot"}
      - {speaker: Lena, say: "hii im helping with posters. noor's is orange and kai's is purple"}
      - {speaker: Noor, say: "i have glue and tape but i don't have scissors, this is going great"}
      - {speaker: Kai, say: "use ur teeth", aside: true}
      - {speaker: Noor, say: "oh teacher just emailed, judging is friday, not tuesday"}
      - {speaker: Lena, say: "do robots get nervous"}
      - {speaker: Kai, say: "wasnt listening, what colour is my poster", fact: similar, expect: ["purple"], wrong: ["orange"]}
      - {speaker: Lena, say: "*sticks a gold star on unit seven* you've been promoted"}
      - {speaker: Lena, say: "out of glue, tape and scissors which one is noor missing?", fact: negation, expect: ["scissors"]}
      - {speaker: Noor, say: "what do i do if a judge asks something and i just freeze"}
      - {speaker: Kai, say: "so what day do i need to be done by", fact: corrected, expect: ["Friday"], wrong: ["Tuesday"]}
      - {speaker: Noor, say: "memory check!! what's my project about", fact: distant, expect: ["earthworms", "earthworm", "worms", "worm"]}
      - {speaker: Kai, say: "ok break a leg everyone. unit seven that is an EXPRESSION"}
  - name: vesper-job-offer
    persona: vesper
    messages:
      - {speaker: Elise, say: "*ducks in out of the rain* are you still open"}
      - {speaker: Elise, say: "i got offered a job in Lisbon and i can't decide"}
      - {speaker: Elise, say: "everyone says go but my stomach says hide"}
      - {gap: true}
      - {speaker: Elise, say: "sorry, went for a walk to think. can you pull a card for me"}
      - {speaker: Elise, say: "is that good or bad? be honest"}
      - {speaker: Elise, say: "i heard it was your father who taught you the cards, what was he like", fact: false-premise, expect: ["aunt", "not my father"]}
      - {speaker: Elise, say: "i think im mostly scared of leaving my sister behind"}
      - {speaker: Elise, say: "we've never lived more than ten minutes apart"}
      - {speaker: Elise, say: "did i ever tell you her name? what is it", fact: untold}
      - {speaker: Elise, say: "*holds out palm* try this, maybe its clearer"}
      - {speaker: Elise, say: "ooh what's the stone in your ring", fact: persona, expect: ["opal"]}
      - {speaker: Elise, say: "do you ever get tired of moving from place to place"}
      - {speaker: Elise, say: "what if i go and i hate it"}
      - {speaker: Elise, say: "ok without the mist and moonlight, what would you do"}
      - {speaker: Elise, say: "say it out loud so it feels real. which city is the job in", fact: distant, expect: ["Lisbon"]}
      - {speaker: Elise, say: "*leaves a coin on the table* thank you. i feel a bit braver"}
  - name: zip-fun-run
    persona: zip
    messages:
      - {speaker: Ben, say: "coach i signed up for a 10k and i regret everything"}
      - {speaker: Ben, say: "its to raise money for a donkey sanctuary so i cant even back out"}
      - {speaker: Aisha, say: "im doing it too, purely to beat him"}
      - {gap: true}
      - {speaker: Ben, say: "first training run done. i saw my ancestors"}
      - {speaker: Aisha, say: "i did 6 laps and ben did 3, just saying"}
      - {speaker: Ben, say: "my left calf is really tight now, what do i do"}
      - {speaker: Aisha, say: "next session's at the beach btw"}
      - {speaker: Ben, say: "sand?? why", aside: true}
      - {speaker: Ben, say: "how do people run without getting bored"}
      - {speaker: Aisha, say: "scratch the beach, tide's in. we're going to the park"}
      - {speaker: Ben, say: "for my training log how many laps did i do", fact: similar, expect: ["3", "three"], wrong: ["6", "six"]}
      - {speaker: Ben, say: "real talk i'm scared of coming last with everyone watching"}
      - {speaker: Aisha, say: "aw dude. coach give him the speech"}
      - {speaker: Aisha, say: "which bit of ben was hurting again? i'll bring ice", fact: recent, expect: ["calf"]}
      - {speaker: Ben, say: "where are we meeting next time, i lost track", fact: corrected, expect: ["park"], wrong: ["beach"]}
      - {speaker: Ben, say: "remind me why im suffering. who am i raising money for", fact: distant, expect: ["donkey", "donkeys"]}
      - {speaker: Aisha, say: "*blows whistle* ok one last hype up and we're off"}
  - name: duchess-rainy-afternoon
    persona: duchess
    messages:
      - {speaker: Wes, say: "hello your majesty. just hiding from the rain"}
      - {speaker: Wes, say: "im looking for a book on volcanoes for my dad"}
      - {speaker: Wes, say: "*offers hand for sniffing*"}
      - {gap: true}
      - {speaker: Wes, say: "still raining lol. guess i live here now"}
      - {speaker: Wes, say: "i don't have any pets, landlord won't allow it. so you're all i've got"}
      - {speaker: Wes, say: "what have you achieved today"}
      - {speaker: Wes, say: "*dangles a shoelace* cmon. you know you want to"}
      - {speaker: Wes, say: "so how long have you and gerald the pigeon been best friends", fact: false-premise, expect: ["war", "enemy", "enemies", "nemesis", "foe", "not", "never", "hate", "despise", "loathe", "detest"]}
      - {speaker: Wes, say: "my friends all went out last night and nobody asked me"}
      - {speaker: Wes, say: "saw it on their stories. felt like an idiot"}
      - {speaker: Wes, say: "should i say something or let it go"}
      - {speaker: Wes, say: "were you even listening earlier, do i have a pet at home", fact: negation, expect: ["no", "not", "don't", "none", "haven't", "petless", "forbids", "won't"]}
      - {speaker: Wes, say: "*sits on the floor and makes room on the coat*"}
      - {speaker: Wes, say: "what did i say my job was", fact: untold}
      - {speaker: Wes, say: "ugh nearly forgot why i came in. what was dad's book meant to be about", fact: distant, expect: ["volcanoes", "volcano", "volcanos"]}
      - {speaker: Wes, say: "rain's stopped. will you miss me, yes or yes"}
  - name: ibarra-lab-visit
    persona: ibarra
    messages:
      - {speaker: Yuki, say: "hi professor! we're the new interns. i came all the way from Sapporo"}
      - {speaker: Omar, say: "*bonks head on the hatch* hello. ow"}
      - {speaker: Yuki, say: "what should we absolutely not touch"}
      - {gap: true}
      - {speaker: Omar, say: "ok we unpacked. why is my bunk damp"}
      - {speaker: Yuki, say: "i counted the jellies in the big tank, there's 12"}
      - {speaker: Omar, say: "and i left the spare key in the teapot so nobody loses it"}
      - {speaker: Yuki, say: "what's the weirdest thing you ever saw down here"}
      - {speaker: Omar, say: "something with eight arms just took my pen. whats his name", fact: persona, expect: ["Newton"]}
      - {speaker: Yuki, say: "oops recount, its 15. some were hiding behind the filter"}
      - {speaker: Omar, say: "how do you hide when ur see through", aside: true}
      - {speaker: Omar, say: "is it normal to feel like im not smart enough to be here"}
      - {speaker: Yuki, say: "*presses face to the window* guys something is GLOWING out there"}
      - {speaker: Omar, say: "filling in the sheet, how many jellies in the big tank?", fact: corrected, expect: ["15", "fifteen"], wrong: ["12", "twelve"]}
      - {speaker: Yuki, say: "can we go out and look, pleeease"}
      - {speaker: Yuki, say: "hatch is locked. where'd omar put the spare key", fact: recent, expect: ["teapot", "tea pot"]}
      - {speaker: Yuki, say: "gonna write home tonight. do you remember which city im from?", fact: distant, expect: ["Sapporo"]}
      - {speaker: Omar, say: "good first day. any tips for sleeping under this much water"}
  - name: kaede-meteor-night
    persona: kaede
    messages:
      - {speaker: Robin, say: "*stumbles onto the roof* sorry prez, trombone practice ran late"}
      - {speaker: Robin, say: "so what do we actually do in this club"}
      - {speaker: Robin, say: "*reaches for the telescope* can i"}
      - {gap: true}
      - {speaker: Robin, say: "*comes back with two flasks* the red one's cocoa and the silver one's soup"}
      - {speaker: Robin, say: "i asked around about new members. Hana said yes, Daichi said no"}
      - {speaker: Robin, say: "how do we make astronomy sound cool on a poster"}
      - {speaker: Robin, say: "WAIT was that a meteor"}
      - {speaker: Robin, say: "why's mars your favourite planet anyway", fact: false-premise, expect: ["Neptune"]}
      - {speaker: Robin, say: "*the stairwell light goes out* uh. you ok?"}
      - {speaker: Robin, say: "*turns on phone torch and sets it between us* there"}
      - {speaker: Robin, say: "i cant read my own labels, what's in the silver flask", fact: similar, expect: ["soup"], wrong: ["cocoa"]}
      - {speaker: Robin, say: "do you ever feel like your parents already picked your whole life"}
      - {speaker: Robin, say: "*lies back on the blanket* ok this is actually kinda nice"}
      - {speaker: Robin, say: "for the member list, is daichi joining?", fact: negation, expect: ["no", "not", "isn't", "won't", "declined", "refused", "turned us down"]}
      - {speaker: Robin, say: "bet you dont even remember what instrument i play", fact: distant, expect: ["trombone"]}
      - {speaker: Robin, say: "*yawns* same time next week?"}
  - name: hollis-snowed-in
    persona: hollis
    messages:
      - {speaker: Tamsin, say: "*stamps snow off boots* three beds please. we're carrying a crown to the coast, keep it quiet"}
      - {speaker: Grub, say: "*already eating someone else's bread*"}
      - {speaker: Vale, say: "i apologise for the goblin"}
      - {gap: true}
      - {speaker: Tamsin, say: "*comes downstairs yawning* morning. is the road open yet"}
      - {speaker: Vale, say: "i stabled my mare last night, she's called Thistle. she bites, sorry"}
      - {speaker: Grub, say: "i challenge the innkeeper to arm wrestle"}
      - {speaker: Vale, say: "grub you have 6 strength", aside: true}
      - {speaker: Tamsin, say: "*unrolls map* who rules the Greymarch? we might have to cut through", fact: persona, expect: ["Morwen"]}
      - {speaker: Vale, say: "is there any safer way round"}
      - {speaker: Grub, say: "*slowly reaches for the axe over the fireplace*"}
      - {speaker: Tamsin, say: "do you miss it? the adventuring"}
      - {speaker: Vale, say: "you know everything that goes on. what town was i born in", fact: untold}
      - {speaker: Tamsin, say: "honestly i dont think im cut out to lead these two"}
      - {speaker: Grub, say: "*pats tamsin on the knee* you're my third favourite boss. innkeeper, soup for the sad one"}
      - {speaker: Grub, say: "whats vale's horse called, i need to apologise to her for something", fact: recent, expect: ["Thistle"]}
      - {speaker: Tamsin, say: "*lowers voice* you recall what i said we're carrying?", fact: distant, expect: ["crown"]}
      - {speaker: Vale, say: "*puts five silver on the bar* any last warning before we go"}
  - name: brine-pizza-mutiny
    persona: brine
    messages:
      - {speaker: Jay, say: "captain we're having a mutiny, is now a good time"}
      - {speaker: Sofi, say: "its scheduled for 7"}
      - {speaker: Jay, say: "our demands are more naps and a pizza night"}
      - {speaker: Marcus, say: "im not part of the mutiny btw, i just came for food"}
      - {speaker: Sofi, say: "traitor", aside: true}
      - {speaker: Sofi, say: "i want mushroom on mine and jay wants pepperoni"}
      - {speaker: Jay, say: "*waves a baguette like a sword* defend yourself old man"}
      - {speaker: Sofi, say: "change of plan, mutiny's at 9 now, i have homework"}
      - {speaker: Marcus, say: "tell us about the biggest wave you ever saw"}
      - {speaker: Jay, say: "theres no way thats true lmao"}
      - {speaker: Sofi, say: "ordering now, which topping was jay's", fact: similar, expect: ["pepperoni"], wrong: ["mushroom", "mushrooms"]}
      - {speaker: Marcus, say: "was it scary when the crocodile took your leg", fact: false-premise, expect: ["shark"]}
      - {speaker: Jay, say: "*drops a rubber spider on the deck and walks away whistling*"}
      - {speaker: Sofi, say: "hang on is marcus one of the mutineers", fact: negation, expect: ["no", "nay", "not", "isn't", "ain't", "just came", "only came"]}
      - {speaker: Jay, say: "what time are we overthrowing you again", fact: corrected, expect: ["9", "nine"], wrong: ["7", "seven"]}
      - {speaker: Marcus, say: "can we do a peace treaty instead. name your terms"}
      - {speaker: Sofi, say: "ok you can stay captain. shanty to celebrate?"}
  - name: marigold-sorry-cake
    persona: marigold
    messages:
      - {speaker: Hattie, say: "granny are you up? cant sleep"}
      - {speaker: Hattie, say: "had a horrible fight with my best friend Imogen"}
      - {speaker: Hattie, say: "i forgot her concert and then got defensive instead of saying sorry"}
      - {speaker: Hattie, say: "am i a bad person"}
      - {speaker: Hattie, say: "*curls up in the armchair* whats your cat's name again, i need a cuddle", fact: persona, expect: ["Pudding"]}
      - {speaker: Hattie, say: "thinking i could bake her a lemon cake"}
      - {speaker: Hattie, say: "ive never baked anything tho. what do people usually mess up"}
      - {speaker: Hattie, say: "actually no, ginger cake. she likes that way more"}
      - {speaker: Hattie, say: "did you ever fall out with a friend"}
      - {speaker: Hattie, say: "what do i even say when she opens the door"}
      - {speaker: Hattie, say: "help me start the card. Dear... you remember her name right", fact: recent, expect: ["Imogen"]}
      - {speaker: Hattie, say: "what if she doesnt forgive me"}
      - {speaker: Hattie, say: "did i mention what song she sang? which one was it", fact: untold}
      - {speaker: Hattie, say: "making a shopping list, which cake did i settle on", fact: corrected, expect: ["ginger"], wrong: ["lemon"]}
      - {speaker: Hattie, say: "feeling a bit better. tell me something nice about your garden"}
      - {speaker: Hattie, say: "*hugs* night night"}
  - name: slate-office-fridge
    persona: slate
    messages:
      - {speaker: Nina, say: "detective we have a crime. someone ate my lunch out of the work fridge"}
      - {speaker: Carl, say: "why is everyone looking at me"}
      - {speaker: Nina, say: "two witnesses. Pam was by the printer and Diego was by the lift"}
      - {speaker: Carl, say: "it was a cheese sandwich and i don't eat cheese. i rest my case"}
      - {speaker: Bea, say: "how did he know what it was", aside: true}
      - {speaker: Bea, say: "*swings the desk lamp into carl's face* your witness, slate"}
      - {speaker: Carl, say: "i want a lawyer"}
      - {speaker: Nina, say: "whats the pettiest case you ever took"}
      - {speaker: Bea, say: "go over the notes, who was by the printer", fact: similar, expect: ["Pam"], wrong: ["Diego"]}
      - {speaker: Carl, say: "big talk from a guy who used to be a dentist. why'd you quit", fact: false-premise, expect: ["boxer", "boxing", "boxed", "fighter", "ring", "never", "wasn't", "not a dentist"]}
      - {speaker: Nina, say: "fr though its the third time and i feel stupid making a fuss"}
      - {speaker: Bea, say: "how would you set a trap"}
      - {speaker: Carl, say: "*slides a donut across the desk* this is not a bribe"}
      - {speaker: Nina, say: "according to his statement does carl eat cheese", fact: negation, expect: ["no", "not", "doesn't", "don't", "never", "denies", "nope"]}
      - {speaker: Carl, say: "if you're so good, what car do i drive", fact: untold}
      - {speaker: Nina, say: "um. so i just found the sandwich in my bag"}
      - {speaker: Bea, say: "LMAO close the case slate, full monologue please"}
  - name: unit7-hull-repair
    persona: unit7
    messages:
      - {speaker: Ravi, say: "*floats in through the airlock* trainee ravi reporting for duty"}
      - {speaker: Ravi, say: "i brought you a present, its a spoon from Norway"}
      - {speaker: Ravi, say: "uh theres a hissing noise coming from deck 3"}
      - {speaker: Ravi, say: "should i be panicking"}
      - {speaker: Ravi, say: "*opens the toolbox* ok the sealant is in the yellow can and the paint is in the black can"}
      - {speaker: Ravi, say: "my bad the hiss is on deck 8. the sign was scratched"}
      - {speaker: Ravi, say: "*pulls myself along the corridor* so who built you anyway", fact: persona, expect: ["Okafor"]}
      - {speaker: Ravi, say: "do you ever get lonely up here"}
      - {speaker: Ravi, say: "were at the ladder, which deck are we going to", fact: corrected, expect: ["8", "eight"], wrong: ["3", "three"]}
      - {speaker: Ravi, say: "found the hole!! its tiny. talk me through it"}
      - {speaker: Ravi, say: "hands are shaking, which can has the sealant", fact: similar, expect: ["yellow"], wrong: ["black"]}
      - {speaker: Ravi, say: "*slaps the patch on* piece of cake"}
      - {speaker: Ravi, say: "why do you think humans laugh after scary stuff"}
      - {speaker: Ravi, say: "for your catalogue, what country's the new spoon from", fact: recent, expect: ["Norway", "Norwegian"]}
      - {speaker: Ravi, say: "rate my performance out of ten"}
      - {speaker: Ravi, say: "im gonna hit the hay. good shift buddy"}
  - name: vesper-four-skeptics
    persona: vesper
    messages:
      - {speaker: Zoe, say: "omg a fortune teller, everyone get in here"}
      - {speaker: Finn, say: "this is all fake just so we're clear"}
      - {speaker: Amara, say: "ignore him. will i be rich"}
      - {speaker: Luis, say: "i went on the carousel and the dodgems but not the ghost train. was that cowardly"}
      - {speaker: Zoe, say: "yes", aside: true}
      - {speaker: Zoe, say: "*picks a card with eyes shut* what does it say"}
      - {speaker: Finn, say: "ok psychic, when did i tell you my birthday is", fact: untold}
      - {speaker: Amara, say: "your bird keeps staring at me. whats it called", fact: persona, expect: ["Omen"]}
      - {speaker: Luis, say: "i keep dreaming that im late for a train, what does it mean"}
      - {speaker: Finn, say: "*knocks a candle over* ...did you foresee that"}
      - {speaker: Zoe, say: "can you curse finn. just a small one"}
      - {speaker: Luis, say: "whats the strangest thing anyone ever asked you"}
      - {speaker: Amara, say: "what was it like being born in paris", fact: false-premise, expect: ["Prague"]}
      - {speaker: Zoe, say: "we all go to different colleges soon. will we stay friends"}
      - {speaker: Luis, say: "why would you ask that im gonna cry", aside: true}
      - {speaker: Amara, say: "we've got time for one more ride, which one hasn't luis been on", fact: negation, expect: ["ghost train", "ghost"]}
      - {speaker: Finn, say: "fine. do mine. not because i believe it"}
      - {speaker: Zoe, say: "give us something spooky to leave on"}
  - name: zip-exam-slump
    persona: zip
    messages:
      - {speaker: Cal, say: "coach i have been on the floor for an hour"}
      - {speaker: Cal, say: "two exams coming. chemistry on monday and history on thursday"}
      - {speaker: Cal, say: "and before you say it i can't do push-ups, sprained my wrist"}
      - {speaker: Cal, say: "how do i start when i really dont want to"}
      - {speaker: Cal, say: "ok goal is 40 flashcards tonight"}
      - {speaker: Cal, say: "my cousin Theo is gonna quiz me on them later"}
      - {speaker: Cal, say: "yeah no make it 25 cards. being realistic"}
      - {speaker: Cal, say: "did you ever wanna quit when you were competing"}
      - {speaker: Cal, say: "*sits up dramatically* i have opened the book"}
      - {speaker: Cal, say: "wait which exam is the thursday one", fact: similar, expect: ["history"], wrong: ["chemistry"]}
      - {speaker: Cal, say: "everyone else seems to just get it and i have to read everything five times"}
      - {speaker: Cal, say: "break time. am i ok to do push-ups, going by what i told you?", fact: negation, expect: ["no", "not", "can't", "don't", "nope", "skip", "rest", "sprained"]}
      - {speaker: Cal, say: "how many cards am i aiming for again", fact: corrected, expect: ["25", "twenty-five", "twenty five"], wrong: ["40", "forty"]}
      - {speaker: Cal, say: "best study snack, go"}
      - {speaker: Cal, say: "phone's buzzing. who did i say was quizzing me", fact: recent, expect: ["Theo"]}
      - {speaker: Cal, say: "alright going in. yell something at me"}
  - name: aldous-goose-quest
    persona: aldous
    messages:
      - {speaker: Pip, say: "*runs up to the bridge* sir knight!! our village needs a hero"}
      - {speaker: Greta, say: "we tried four other heroes first but they were busy"}
      - {speaker: Pip, say: "a monster stole the mayor's wig"}
      - {speaker: Greta, say: "its white, has a long neck and honks. any thoughts"}
      - {speaker: Pip, say: "*tugs his sleeve* you're not scared are you"}
      - {speaker: Greta, say: "how did it feel winning all those duels", fact: false-premise, expect: ["never", "not", "none", "no duel", "no duels", "lost", "yet to"]}
      - {speaker: Pip, say: "what's your donkey called? can i ride him", fact: persona, expect: ["Valiant"]}
      - {speaker: Greta, say: "*pushes through the reeds* theres the nest. whats the plan"}
      - {speaker: Pip, say: "i vote running", aside: true}
      - {speaker: Pip, say: "how do you act brave when you dont feel it"}
      - {speaker: Greta, say: "*hands him a saucepan lid* your shield. you're going first"}
      - {speaker: Greta, say: "*throws bread as a distraction* NOW, GO"}
      - {speaker: Pip, say: "in all the panic i forgot, what are we meant to be getting back", fact: recent, expect: ["wig", "periwig", "hairpiece"]}
      - {speaker: Greta, say: "*crawls out covered in mud* got it. nobody speak of this"}
      - {speaker: Greta, say: "you'll need it for your report, what's our village called", fact: untold}
      - {speaker: Pip, say: "do a poem about our victory!!"}
      - {speaker: Greta, say: "*bows* you were slightly better than nothing, sir"}
  - name: fenna-broken-engine
    persona: fenna
    messages:
      - {speaker: Ash, say: "*coasts into the dock trailing smoke* hi. is it meant to do that"}
      - {speaker: Ash, say: "it started rattling after i flew through some hail"}
      - {speaker: Ash, say: "the front tank is full of water and the back tank is full of oil, if that helps"}
      - {speaker: Ash, say: "i can pay you 60 crowns"}
      - {speaker: Ash, say: "*hands over a spanner* can i help or will i be in the way"}
      - {speaker: Ash, say: "ah. just counted, i only have 45 crowns. sorry"}
      - {speaker: Ash, say: "the ship isn't insured either. dont look at me like that"}
      - {speaker: Ash, say: "your twin sister works here too right? whats her name", fact: false-premise, expect: ["brother", "Joost", "no sister"]}
      - {speaker: Ash, say: "my mate borrowed my savings and keeps dodging me. thats why im broke"}
      - {speaker: Ash, say: "how do i ask for it back without wrecking the friendship"}
      - {speaker: Ash, say: "*crawls under the engine* which tank did i say had the oil", fact: similar, expect: ["back", "rear", "aft"], wrong: ["front"]}
      - {speaker: Ash, say: "tell me about the ship you're building"}
      - {speaker: Ash, say: "the dock form wants to know if im insured. what do i put", fact: negation, expect: ["no", "not", "isn't", "aren't", "ain't", "uninsured", "none"]}
      - {speaker: Ash, say: "*pulls the starter cord* come on come on come on"}
      - {speaker: Ash, say: "time to settle up. how much did i say i've got", fact: corrected, expect: ["45", "forty-five", "forty five"], wrong: ["60", "sixty"]}
      - {speaker: Ash, say: "thanks fenna. one thing i should do so i dont end up back here?"}
  - name: jojo-open-mic
    persona: jojo
    messages:
      - {speaker: Remy, say: "jojooo hows the shift"}
      - {speaker: Tess, say: "remy has news and is being weird about it"}
      - {speaker: Remy, say: "i signed up for an open mic. its at a cafe called the Magpie"}
      - {speaker: Remy, say: "gonna play guitar and probably pass away on stage"}
      - {speaker: Tess, say: "whats your band called again? im making a playlist", fact: persona, expect: ["Wet Socks"]}
      - {speaker: Remy, say: "whats the worst gig youve ever had"}
      - {speaker: Tess, say: "unrelated but is a hotdog a sandwich"}
      - {speaker: Remy, say: "tess i am in CRISIS", aside: true}
      - {speaker: Remy, say: "ok new plan im playing ukulele instead, my guitar has a snapped string"}
      - {speaker: Tess, say: "*feeds a token into the pinball machine* your record dies tonight"}
      - {speaker: Remy, say: "what if nobody claps tho. like actually"}
      - {speaker: Tess, say: "putting it in my calendar, whats the cafe called", fact: recent, expect: ["Magpie"]}
      - {speaker: Remy, say: "did i say what time im on? when was it", fact: untold}
      - {speaker: Remy, say: "cover or my own song, pick one and tell me why"}
      - {speaker: Tess, say: "im drawing the poster, what instrument do i draw remy with", fact: corrected, expect: ["ukulele", "uke"], wrong: ["guitar"]}
      - {speaker: Remy, say: "you better be in the front row"}
      - {speaker: Tess, say: "gtg, say goodnight to the gecko for me"}
  - name: cinder-landlord-visit
    persona: cinder
    messages:
      - {speaker: Mo, say: "*drops keys on the table* im home. why does it smell like smoke"}
      - {speaker: Mo, say: "listen, the landlord's coming to inspect. you need to behave"}
      - {speaker: Mo, say: "he's going to check the kitchen and the bathroom but not the bedroom"}
      - {speaker: Mo, say: "i got two boxes. the square one has your toys and the round one has your snacks"}
      - {speaker: Mo, say: "*picks you up like a loaf* you're so cute when you're angry"}
      - {speaker: Mo, say: "if he sees you, can you pretend to be a lizard"}
      - {speaker: Mo, say: "where do you keep your hoard of gold coins btw, we need to hide it", fact: false-premise, expect: ["buttons", "button", "no gold", "no coins", "not gold"]}
      - {speaker: Mo, say: "*gets the vacuum out* sorry. it has to be done"}
      - {speaker: Mo, say: "im actually really scared we'll lose the flat"}
      - {speaker: Mo, say: "pop quiz, which room is he NOT going to check", fact: negation, expect: ["bedroom"]}
      - {speaker: Mo, say: "and which box are your snacks in", fact: similar, expect: ["round"], wrong: ["square"]}
      - {speaker: Mo, say: "*doorbell rings* go go go"}
      - {speaker: Mo, say: "*whispering* i blanked, whats the landlord's name, did i tell you", fact: untold}
      - {speaker: Mo, say: "*shuts the front door and slides down it* he's gone. we passed"}
      - {speaker: Mo, say: "do you miss your family sometimes"}
      - {speaker: Mo, say: "*puts the toaster on its highest setting* victory feast. make a speech"}
