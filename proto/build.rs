//! Compiles the schema with protox, so that nobody needs `protoc`.

use std::path::PathBuf;

use prost::Message;

/// The messages that the viewer's page is sent as JSON.
const SHOWN: &str = "BeliefReport Claim ControlResponse DoorState Event Fixture Frame Grid GuardState Item LayerReport LightRegion Lighting Mark MessageNote Note Object \
                     Origin Outline Particles PlayerState Point Report Scale Scene Survey TargetPlan TargetState";
/// Those that it sends.
const ORDERED: &str = "KnockOut MakeNoise Point Release Restart Steer Strike TipOff Tune Tuning Use";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=posse");
    let files = ["world", "peer", "observer", "supervisor"].map(|name| format!("posse/v1/{name}.proto"));
    let descriptors = protox::compile(files, ["."])?;
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out_dir.join("descriptors.bin"), descriptors.encode_to_vec())?;

    let mut config = prost_build::Config::new();
    config.enable_type_names();
    for (names, attribute) in [
        (SHOWN, "#[derive(serde::Serialize)]"),
        (ORDERED, "#[derive(serde::Deserialize)] #[serde(default, deny_unknown_fields)]"),
        ("ControlRequest.order", r#"#[derive(serde::Deserialize)] #[serde(rename_all = "snake_case")]"#),
    ] {
        for name in names.split_whitespace() {
            config.type_attribute(format!(".posse.v1.{name}"), attribute);
        }
    }
    let omit_empty = r#"#[serde(skip_serializing_if = "crate::compact_json::is_default")]"#;
    for (path, attribute) in [
        ("LayerReport", omit_empty),
        ("Note", omit_empty),
        ("MessageNote", omit_empty),
        ("Report.unusual", omit_empty),
        ("Report.seen", omit_empty),
        ("Report.seen", r#"#[serde(serialize_with = "crate::compact_json::bytes")]"#),
        ("Grid.cells", r#"#[serde(serialize_with = "crate::compact_json::bytes")]"#),
        ("BeliefReport.gaps", r#"#[serde(serialize_with = "crate::compact_json::varints")]"#),
    ] {
        config.field_attribute(format!(".posse.v1.{path}"), attribute);
    }
    #[cfg(feature = "grpc")]
    config.service_generator(
        tonic_prost_build::configure().codec_path("crate::grpc::Codec").service_generator(),
    );
    config.compile_fds(descriptors)?;
    Ok(())
}
