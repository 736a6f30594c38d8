from tests.discord.connecting import on_disk, settled
from tests.local_discord.rules import MANAGE_GUILD
from tests.waiting import until


async def test_anyone_switches_the_persona_in_plain_view(server, model):
    answer = await server.command("persona use", name="slate")
    assert not answer.private
    assert "Detective Slate" in answer.text
    await server.ask("@bot hello")
    assert model.prompts[0].endswith("Detective Slate:")
    assert "**slate** (in use)" in (await server.command("persona list")).text
    assert "Harbor City" in (await server.command("persona show")).text
    assert "Biscuit" in (await server.command("persona show", name="Captain Brine")).text


async def test_a_name_that_was_never_offered_gets_a_suggestion(server):
    answer = await server.command("persona use", name="slat")
    assert answer.private
    assert "Did you mean 'slate'?" in answer.text
    assert "no preset" in (await server.command("preset show", name="@everyone " + "x" * 5000)).text


async def test_presets_need_manage_server_and_last_until_the_next_switch(server, model):
    refused = await server.command("preset use", name="beams")
    assert refused.private
    assert "Manage Server" in refused.text
    await server.ask("@bot one")

    assert not (await server.command("preset use", name="beams", permissions=MANAGE_GUILD)).private
    assert "num\\_beams: 4" in (await server.command("preset show")).text
    assert "**beams** (in use)" in (await server.command("preset list")).text
    await server.ask("@bot two")

    await server.command("persona use", name="zip")
    await settled(server)
    await server.ask("@bot three")
    assert [request.params.num_beams for request in model.requests] == [1, 4, 1]


async def test_reset_hides_earlier_messages(server, model):
    await server.ask("@bot the password is kelp")
    assert not (await server.command("reset")).private
    await server.ask("@bot again")
    assert "kelp" not in model.prompts[1]


async def test_only_the_owner_reloads_and_sees_errors(server, home):
    (home / "personas/new.yaml").write_text("name: New\ndescription: Fresh.")
    assert "owner" in (await server.command("reload", permissions=MANAGE_GUILD)).text
    assert "7 personas" in (await server.command("reload", user=server.world.owner)).text

    (home / "personas/new.yaml").write_text("name: New\ndescriptoin: Fresh.")
    answer = await server.command("reload", user=server.world.owner)
    assert answer.private
    assert "new.yaml:2" in answer.text


async def test_autocomplete_offers_ids(server):
    assert await server.complete("persona use", name="gran") == [{"name": "Granny Marigold", "value": "marigold"}]
    assert [choice["value"] for choice in await server.complete("preset use", name="beam")] == ["beams", "beam-sample"]


async def test_hundreds_of_personas_stay_within_discords_limits(server, home, catalog):
    for number in range(300):
        (home / f"personas/p{number}.yaml").write_text(f"name: {'N' * 70} {number}\ndescription: {'word ' * 100}")
    catalog.reload()
    assert len(await server.complete("persona use", name="")) == 25
    listing = await server.command("persona list")
    await until(lambda: "searches as you type" in listing.text)
    assert server.refusals == []


async def test_managers_compare_presets_privately_with_a_picture_and_nothing_is_stored(server, chat, model, home):
    async def rude(scene, text):
        return "scum" in text

    chat.hooks.veto.append(rude)
    assert "Manage Server" in (await server.command("preset compare", message="hi")).text
    model.will_say(" x", " @everyone *ahoy*", " You scum.")
    answer = await server.command("preset compare", message="kelp?", presets="greedy, wild", permissions=MANAGE_GUILD)
    await until(lambda: answer.files)
    assert answer.private
    assert "**wild**: length" in answer.text
    assert "\\*ahoy\\*" in answer.text
    assert "scum" not in answer.text
    assert "(rejected: rude)" in answer.text
    assert answer.files["presets.png"].startswith(b"\x89PNG")
    assert b"kelp" not in on_disk(home)
