//! The version of the contract that modules are built for. Not a public API.
//!
//! Nothing outside this folder sees a generated type, so a new version changes only what is here.

#![allow(missing_docs, unsafe_code, clippy::missing_safety_doc)]

mod convert;
#[cfg(target_arch = "wasm32")]
mod effects;
mod exports;
#[cfg(target_arch = "wasm32")]
pub(crate) mod imports;

pub use self::exports::Exported;

pub mod wit {
    pub use self::strew::module::*;
    pub use self::strew::steps::*;

    wit_bindgen::generate!({
        path: ["../wit/0.2.0", "../wit/steps/0.2.0"],
        world: "strew:steps/provided@0.2.0",
        generate_all,
        generate_unused_types: true,
    });
}

macro_rules! exporting_world {
    ($name:ident, $world:tt, $macro_name:tt $(, $interface:tt: $module:ident)*) => {
        pub mod $name {
            wit_bindgen::generate!({
                path: ["../wit/0.2.0", "../wit/steps/0.2.0"],
                world: $world,
                pub_export_macro: true,
                export_macro_name: $macro_name,
                with: {
                    "strew:module/types@0.2.0": crate::contract::wit::types,
                    "strew:module/selectors@0.2.0": crate::contract::wit::selectors,
                    "strew:module/objects@0.2.0": crate::contract::wit::objects,
                    "strew:module/clusters@0.2.0": crate::contract::wit::clusters,
                    "strew:module/git@0.2.0": crate::contract::wit::git,
                    "strew:module/http@0.2.0": crate::contract::wit::http,
                    "strew:module/dns@0.2.0": crate::contract::wit::dns,
                    "strew:module/generators@0.2.0": crate::contract::wit::generators,
                    "strew:module/templates@0.2.0": crate::contract::wit::templates,
                    "strew:module/template-functions@0.2.0": crate::contract::wit::template_functions,
                    "strew:module/batch@0.2.0": crate::contract::wit::batch,
                    "strew:module/candidates@0.2.0": crate::contract::wit::candidates,
                    "strew:module/encryption@0.2.0": crate::contract::wit::encryption,
                    "strew:module/clock@0.2.0": crate::contract::wit::clock,
                    "strew:module/random@0.2.0": crate::contract::wit::random,
                    "strew:module/log@0.2.0": crate::contract::wit::log,
                    $($interface: crate::contract::wit::$module,)*
                },
            });
        }
    };
}

exporting_world!(generator, "strew:module/generator@0.2.0", "export_generator");
exporting_world!(template, "strew:module/template@0.2.0", "export_template");
exporting_world!(transform, "strew:module/transform@0.2.0", "export_transform");
exporting_world!(expression, "strew:module/expression@0.2.0", "export_expression");
exporting_world!(functions, "strew:module/functions@0.2.0", "export_functions");
exporting_world!(gate, "strew:module/gate@0.2.0", "export_gate");
exporting_world!(
    step, "strew:steps/step@0.2.0", "export_step",
    "strew:steps/step-types@0.2.0": step_types,
    "strew:steps/workspace@0.2.0": workspace,
    "strew:steps/repositories@0.2.0": repositories,
    "strew:steps/tools@0.2.0": tools,
    "strew:steps/network@0.2.0": network,
    "strew:steps/patches@0.2.0": patches
);
