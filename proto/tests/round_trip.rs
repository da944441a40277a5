//! What goes onto the wire comes back the same, and rubbish is refused.

use std::sync::Arc;

use posse_common::ability::{Abilities, Ability};
use posse_common::anti_entropy::{EvidenceDigest, EvidenceField};
use posse_common::briefing::{Briefing, Kit};
use posse_common::evidence::{Evidence, Level, Patch, TileId};
use posse_common::geometry::{Cell, CellBox, PackedPoint, Point, Pose};
use posse_common::grid::{Fixture, FixtureKind, Grid, Lighting, Terrain};
use posse_common::ids::{Identity, Incarnation, MessageId, ObjectId, Round, RunId, TargetId, Tick};
use posse_common::layer::{HolderRecord, LayerSpec, Stamp, Transfer};
use posse_common::map_news::{FixtureNews, MapBlock, MapNews, MapRequest};
use posse_common::message::{
    BeliefSample, CatchUp, Message, Motive, OpaquePayload, PastReading, Payload, Request, Teaming,
};
use posse_common::observation::{Object, Observation, SeenFixture};
use posse_common::reply::{Deed, LayerReport, Reply, Report};
use posse_common::spec::Spec;
use posse_common::stimulus::{Alarm, Responder, Stimulus, StimulusKind};
use posse_common::team::{Alert, Announcement, CheckIn, Claim, Intent};
use posse_proto::v1;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prost::Message as _;

fn identity() -> impl Strategy<Value = Identity> {
    (small_or_huge(), "[a-zé0-9-]{6,30}", 0u32..300).prop_map(|(run, name, count)| Identity {
        run: RunId(run),
        guard: name.parse().unwrap(),
        incarnation: Incarnation(count),
    })
}

fn small_or_huge() -> impl Strategy<Value = u64> {
    prop_oneof![0u64..3, 100u64..20_000, any::<u64>()]
}

fn layer() -> LayerSpec {
    let mut layer = LayerSpec::new(Spec::new("patrol").with("route", vec![vec![1.5, 2.25]]).with("laps", 3));
    (layer.transfer, layer.priority) = (Transfer::Move, Some(0.6));
    (layer.requires, layer.cooldown) = (abilities(), 40);
    layer
}

fn abilities() -> Abilities {
    let mut abilities =
        Abilities::to([Ability::Walk, Ability::PickUp, Ability::Revive, Ability::Speak, Ability::Open]);
    abilities.items.insert("keys".into());
    abilities
}

fn presence() -> impl Strategy<Value = Payload> {
    let point = || (0f32..500.0, 0f32..500.0).prop_map(|(x, y)| Point::new(x, y));
    let intent = prop::sample::select(vec![Intent::Search, Intent::Chase, Intent::Cover]);
    let claim = prop::option::of((intent, point()).prop_map(|(intent, goal)| Claim { intent, goal }));
    (identity(), point(), claim, any::<u64>(), any::<[bool; 3]>()).prop_map(
        |(other, position, claim, number, flags)| {
            if flags[0] && flags[2] {
                use StimulusKind::{Body, Door, Lamp, Noise, Sighting, Theft};
                let kind = [Noise, Body, Sighting, Door, Lamp, Theft][number as usize % 6];
                let mut stimulus =
                    Stimulus::new(kind, Alert::Searching, position, Tick(number / 2), other.guard.clone());
                stimulus.fallen = flags[1].then_some(other.guard);
                let responder = |claim: Claim| Responder {
                    guard: stimulus.witness.clone(),
                    position: claim.goal,
                    tick: Tick(number % 300),
                };
                let responders = claim.into_iter().map(responder).collect();
                return Payload::Alarm(Alarm { stimulus, responders, hops_left: flags[1].into() });
            }
            if flags[0] {
                return Payload::Claim(Announcement {
                    origin: flags[1].then_some(other.guard),
                    age: 3,
                    hops_left: 1,
                    position,
                    claim,
                });
            }
            let mut check_in = CheckIn::default();
            (check_in.pose.position, check_in.pose.heading, check_in.claim) = (position, 45.0, claim);
            (check_in.duties, check_in.abilities, check_in.next) =
                (vec!["gate".into()], abilities(), Tick(number / 2));
            (check_in.answers_silence, check_in.wants_answer) = (flags[1], flags[2]);
            check_in.raises_alarms = number % 2 == 0;
            (check_in.vouches, check_in.records_digest) = (vec![(other.guard, Tick(7))], number);
            Payload::CheckIn(check_in)
        },
    )
}

fn points() -> impl Strategy<Value = Vec<PackedPoint>> {
    let point = prop_oneof![(0u16..200, 0u16..200), any::<(u16, u16)>()].prop_map(|(x, y)| PackedPoint(x, y));
    prop::collection::vec(point, 0..80)
}

fn patch() -> impl Strategy<Value = Patch> {
    let tiles = prop::collection::btree_map(
        prop_oneof![0u32..60, 0..TileId::LIMIT].prop_map(TileId),
        any::<u8>().prop_map(Level),
        0..90,
    );
    (0u32..3, 1u16..200, prop_oneof![Just(0u8), any::<u8>()], tiles, points()).prop_map(
        |(age, side, background, tiles, proposals)| Patch {
            age,
            side,
            background: Level(background),
            tiles: tiles.into_iter().collect(),
            proposals,
            is_tip: age == 1,
        },
    )
}

fn belief() -> impl Strategy<Value = Payload> {
    let sample = || {
        (0u32..3, points())
            .prop_map(|(target, particles)| BeliefSample { target: TargetId(target), particles })
    };
    let guard = || identity().prop_map(|identity| identity.guard);
    let ticks = || prop::collection::vec((guard(), small_or_huge().prop_map(Tick)), 0..3);
    let includes = prop::collection::vec((guard(), prop::collection::vec(small_or_huge(), 0..4)), 0..3);
    let evidence =
        (prop::option::of(guard()), small_or_huge(), 0u32..3, prop::collection::vec(patch(), 0..3)).prop_map(
            |(origin, sequence, age, patches)| Evidence {
                target: TargetId(age),
                origin,
                sequence,
                age,
                hops_left: age,
                patches: patches.into(),
            },
        );
    prop_oneof![
        sample().prop_map(Payload::Belief),
        sample().prop_map(Payload::Query),
        (0u32..3, "[a-z]{1,20}", prop::collection::vec(any::<u8>(), 0..300)).prop_map(
            |(target, rule, data)| {
                Payload::Opaque(OpaquePayload { target: TargetId(target), rule, data })
            }
        ),
        (small_or_huge(), 0u32..3, prop::collection::vec(-9.0f32..9.0, 0..3)).prop_map(
            |(tick, sensor, values)| {
                let pose = Pose {
                    position: Point::new(sensor as f32, (tick % 2) as f32),
                    heading: values.len() as f32,
                };
                Payload::Answer(PastReading {
                    target: TargetId(sensor),
                    tick: Tick(tick),
                    sensor,
                    pose,
                    values,
                })
            }
        ),
        evidence.prop_map(Payload::Evidence),
        (sample(), includes, ticks()).prop_map(|(sample, includes, field_ends)| Payload::CatchUp(CatchUp {
            sample,
            includes,
            field_ends
        })),
        (0u32..3, ticks(), any::<bool>()).prop_map(|(target, lacks_from, is_complete)| {
            Payload::Digest(EvidenceDigest { target: TargetId(target), lacks_from, is_complete })
        }),
        (guard(), [small_or_huge(), small_or_huge()], patch(), prop::option::of((small_or_huge(), patch())))
            .prop_map(|(origin, ticks, negative, sighting)| {
                let [lacks_from, end] = ticks.map(Tick);
                Payload::Field(EvidenceField {
                    target: TargetId(negative.age),
                    origin,
                    lacks_from,
                    end,
                    negative,
                    sighting,
                })
            }),
    ]
}

fn teaming() -> impl Strategy<Value = Payload> {
    let request = MessageId { guard: "ada".parse().unwrap(), incarnation: Incarnation(2), sequence: 7 };
    let stamp = Stamp { tick: Tick(9), author: "bob".parse().unwrap() };
    let (mut asking, mut rationed) = (Request::default(), layer());
    (asking.load, asking.unwanted, asking.repeat) = (1, vec!["wander".into()], true);
    (asking.motive, asking.position, asking.abilities) =
        (Motive::Alarm, Some(Point::new(1.0, 2.0)), abilities());
    (rationed.transfer, rationed.copies) = (Transfer::Copy, Some(0));
    let steps = vec![
        Teaming::Request(asking),
        Teaming::Offer { request: request.clone(), layer: rationed },
        Teaming::Offer { request: request.clone(), layer: layer() },
        Teaming::Refuse { request: request.clone(), reason: "no".into() },
        Teaming::Accept { request: request.clone(), layer: "patrol".into() },
        Teaming::Decline { request: request.clone(), layer: "patrol".into(), reason: "no".into() },
        Teaming::Records(vec![HolderRecord { layer: layer(), holder: request.guard, stamp, vacant: true }]),
    ];
    prop::sample::select(steps).prop_map(Payload::Teaming)
}

fn fixtures() -> Vec<Fixture> {
    let kinds = [
        FixtureKind::Door { key: Some("brass".into()), is_kept_open: true },
        FixtureKind::Door { key: None, is_kept_open: false },
        FixtureKind::RemoteDoor,
        FixtureKind::Lamp { radius: 4.5, brightness: 0.5, has_switch: true, is_kept_on: false },
        FixtureKind::Lamp { radius: 2.0, brightness: 0.0, has_switch: false, is_kept_on: true },
        FixtureKind::Locker,
        FixtureKind::Vent,
        FixtureKind::Loot,
    ];
    let place = |(x, kind)| Fixture {
        name: format!("é{x}"),
        cells: CellBox { min: Cell::new(x, 0), max: Cell::new(x, i32::from(x < 2)) },
        kind,
    };
    (0..).zip(kinds).map(place).collect()
}

fn map_block(column: i32, seen: u64, is_dark: bool) -> MapBlock {
    let count = seen.count_ones() as usize;
    MapBlock {
        corner: Cell::new(8 * column, 8 * (column % 3)),
        seen,
        terrain: [Terrain::FLOOR, Terrain::WALL].into_iter().cycle().take(count).collect(),
        light: vec![30; if is_dark { count } else { 0 }],
    }
}

fn map_exchange() -> impl Strategy<Value = Payload> {
    let state = ("[a-z]{1,20}", any::<[bool; 2]>(), small_or_huge()).prop_map(
        |(name, [is_on, is_explained], tick)| FixtureNews { name, is_on, tick: Tick(tick), is_explained },
    );
    let block = (0..40, small_or_huge(), any::<bool>())
        .prop_map(|(column, seen, is_dark)| map_block(column, seen, is_dark));
    let news = (
        prop::collection::vec(state, 0..4),
        prop::sample::subsequence(fixtures(), 0..5),
        prop::collection::vec(block, 0..4),
        small_or_huge(),
    );
    prop_oneof![
        news.prop_map(|(fixtures, discovered, blocks, through)| Payload::MapNews(MapNews {
            fixtures,
            discovered,
            blocks,
            through
        })),
        (small_or_huge(), small_or_huge())
            .prop_map(|(since, digest)| Payload::MapRequest(MapRequest { since, digest })),
    ]
}

fn message() -> impl Strategy<Value = Message> {
    (
        identity(),
        small_or_huge(),
        0u32..200,
        small_or_huge(),
        prop_oneof![belief(), teaming(), presence(), map_exchange()],
    )
        .prop_map(|(from, sequence, round, tick, payload)| Message {
            from,
            sequence,
            round: Round(round),
            tick: Tick(tick),
            payload,
        })
}

#[test]
fn a_briefing_survives_the_wire() {
    let mut kit = Kit::default();
    (kit.layers, kit.sensors) = (vec![layer()], vec![Spec::new("cone").with("range", 14)]);
    (kit.settings.belief.tau, kit.settings.radio.range) = (Some(0.985), Some(12.3));
    kit.abilities = abilities();
    let identity = Identity { run: RunId(0), guard: "ada".parse().unwrap(), incarnation: Incarnation(1) };
    let painted = vec![(CellBox { min: Cell::new(1, 0), max: Cell::new(3, 1) }, 0.75)];
    let grid = "........#~\n.......159".parse::<Grid>().unwrap().with_fixtures(fixtures()).unwrap();
    let grid = grid.with_lighting(Lighting { ambient: 0.25, regions: painted }).unwrap();
    let briefing = Briefing::new(identity, Arc::new(grid), kit);
    let bytes = v1::Briefing::from(&briefing).encode_to_vec();
    assert_eq!(Briefing::try_from(v1::Briefing::decode(&*bytes).unwrap()).unwrap(), briefing);
}

#[test]
fn an_observation_and_a_reply_survive_the_wire() {
    let (mut observation, position) = (Observation::default(), Point::new(1.5, 2.5));
    (observation.knocked_out, observation.inventory) = (true, [("litter".to_owned(), 3)].into());
    observation.objects = vec![Object { id: ObjectId(4), kind: "litter".into(), position }];
    observation.changed_cells = vec![(position.cell(), Terrain::WALL)];
    observation.fixtures = vec![SeenFixture { name: "gate".into(), is_on: true, is_attended: true }];
    (observation.discovered, observation.blocks) = (fixtures(), vec![map_block(1, 0b1011, true)]);
    observation.fallen = vec![("bob".parse().unwrap(), position)];
    assert_eq!(Observation::try_from(v1::Observation::from((Tick(1), &observation))).unwrap(), observation);

    let (mut reply, mut report, mut group) = (Reply::default(), Report::default(), LayerReport::default());
    group.parts = vec![LayerReport::default()];
    (report.layers, report.alert, report.claim) =
        (vec![group], Alert::Chasing, Some(Claim { intent: Intent::Cover, goal: position }));
    report.map.unusual = vec!["gate".into()];
    report.map.seen = vec![(Cell::new(8, 16), 0b101)];
    reply.action.is_torch_lit = true;
    (reply.report, reply.action.bark) = (Some(report), Some("spotted".into()));
    for deed in
        [Deed::PickUp(ObjectId(0)), Deed::Revive("bob".parse().unwrap()), Deed::Operate("gate".into(), true)]
    {
        reply.action.deed = Some(deed);
        assert_eq!(Reply::try_from(v1::Reply::from((Tick(1), &reply))).unwrap(), reply);
    }
}

#[test]
fn impossible_values_are_refused_by_name() {
    let nowhere = v1::Observation { position: Some(v1::Point { x: f32::NAN, y: 0.0 }), ..Default::default() };
    assert_eq!(Observation::try_from(nowhere).unwrap_err().to_string(), "position: is not finite");
    let odd = v1::BeliefSample { coordinates: vec![1, 2, 3], ..Default::default() };
    assert_eq!(BeliefSample::try_from(odd).unwrap_err().to_string(), "coordinates: an x has no y");
    let ragged = v1::Particles { xs: vec![1.0], ..Default::default() };
    let reply = v1::Reply {
        report: Some(v1::Report { particles: Some(ragged), ..Default::default() }),
        ..Default::default()
    };
    assert_eq!(
        Reply::try_from(reply).unwrap_err().to_string(),
        "report.particles: the columns differ in length"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn a_message_survives_the_wire_and_knows_its_size(message in message()) {
        let bytes = v1::Message::from(&message).encode_to_vec();
        prop_assert_eq!(message.encoded_size(), bytes.len());
        prop_assert_eq!(Message::try_from(v1::Message::decode(&*bytes).unwrap()).unwrap(), message);
    }

    #[test]
    fn a_damaged_message_is_refused_or_valid(message in message(), place: prop::sample::Index, byte: u8) {
        let mut bytes = v1::Message::from(&message).encode_to_vec();
        *place.get_mut(&mut bytes) = byte;
        if let Some(read) = v1::Message::decode(&*bytes).ok().and_then(|wire| Message::try_from(wire).ok()) {
            prop_assert_eq!(Message::try_from(v1::Message::from(&read)).unwrap(), read);
        }
    }
}
