#include "io/records/occurrences/realm_terms.h"

/* A taxon is listed if most of its species have the hint. A lower taxon is listed if it is an exception to a
 * higher one, or if publishers leave the higher one empty, as GBIF does the class of ray-finned fishes. */
static const char *const TAXA[RK_HINT_COUNT] = {
    [RK_HINT_TERRESTRIAL] =
        "Mammalia|Aves|Reptilia|Squamata|Amphibia|Insecta|Arachnida|Chilopoda|Diplopoda|Collembola|"
        "Stylommatophora|Testudinidae|Tracheophyta|Magnoliopsida|Liliopsida|Pinopsida|Polypodiopsida|"
        "Bryophyta|"
        "Marchantiophyta|Ascomycota|Basidiomycota|Fungi",
    [RK_HINT_MARINE] =
        /* Invertebrates */
    "Echinodermata|Cnidaria|Ctenophora|Porifera|Brachiopoda|Chaetognatha|Foraminifera|Anthozoa|Hexacorallia|"
    "Octocorallia|Scyphozoa|Asteroidea|Echinoidea|Holothuroidea|Ophiuroidea|Crinoidea|Demospongiae|"
    "Cephalopoda|Polyplacophora|Scaphopoda|Polychaeta|Pycnogonida|Thecostraca|Ascidiacea|Thaliacea|"
    "Nudibranchia|Neogastropoda|Euphausiacea|Stomatopoda|"
    /* Fishes */
    "Chondrichthyes|Elasmobranchii|Holocephali|Myxini|Carcharhiniformes|Lamniformes|Orectolobiformes|"
    "Squaliformes|Rajiformes|Myliobatiformes|Anguilliformes|Aulopiformes|Beryciformes|Gadiformes|"
    "Lophiiformes|Myctophiformes|Ophidiiformes|Pleuronectiformes|Scombriformes|Stomiiformes|"
    "Tetraodontiformes|Acanthuridae|Apogonidae|Carangidae|Chaetodontidae|Labridae|Lutjanidae|"
    "Pomacentridae|Scaridae|Scombridae|Serranidae|Sparidae|"
    /* Mammals */
    "Cetacea|Balaenidae|Balaenopteridae|Delphinidae|Eschrichtiidae|Kogiidae|Monodontidae|Phocoenidae|"
    "Physeteridae|Ziphiidae|Hyperoodontidae|Dugongidae|"
    /* Seaweeds and seagrasses */
    "Phaeophyceae|Florideophyceae|Cymodoceaceae|Posidoniaceae|Zosteraceae",
    [RK_HINT_FRESHWATER] =
        "Ceratodontiformes|Characiformes|Cichliformes|Cypriniformes|Cyprinodontiformes|Esociformes|"
        "Gymnotiformes|Lepisosteiformes|Osteoglossiformes|Polypteriformes|Siluriformes|Centrarchidae|"
        "Cichlidae|"
        "Percidae|Potamotrygonidae|Iniidae|Platanistidae|Unionida|Astacidae|Cambaridae|Parastacidae|"
        "Spongillida",
    [RK_HINT_AQUATIC] =
        "Actinopterygii|Actinopteri|Teleostei|Atheriniformes|Beloniformes|Clupeiformes|Gobiiformes|"
        "Mugiliformes|Perciformes|Scorpaeniformes|Syngnathiformes|Ariidae|Plotosidae|Lotidae|Bivalvia|"
        "Decapoda|"
        "Amphipoda|Copepoda|Bryozoa|Hydrocharitaceae",
    [RK_HINT_AMPHIBIOUS] =
        /* Seabirds */
    "Procellariiformes|Sphenisciformes|Phaethontiformes|Alcidae|Fregatidae|Laridae|Stercorariidae|Sulidae|"
    /* Sea turtles, seals and manatees */
    "Cheloniidae|Dermochelyidae|Odobenidae|Otariidae|Phocidae|Trichechidae|"
    /* Diadromous fishes */
    "Acipenseriformes|Osmeriformes|Petromyzontiformes|Salmoniformes|Acipenseridae|Anguillidae|Salmonidae",
};

static const char *const HABITATS[RK_HINT_COUNT] = {
    [RK_HINT_TERRESTRIAL] = "terrestrial|land",
    [RK_HINT_MARINE] = "marine|sea|ocean|oceanic|coral reef|reef|reef-associated|subtidal",
    [RK_HINT_FRESHWATER] = "freshwater|lake|lacustrine|river|stream",
    [RK_HINT_AQUATIC] = "aquatic|brackish|estuarine|pelagic|benthic|demersal",
    [RK_HINT_AMPHIBIOUS] = "anadromous|catadromous|diadromous|amphidromous",
};

static rk_realm_hint find_hint(const char *const terms[RK_HINT_COUNT], rk_field value) {
    for (rk_realm_hint hint = 0; hint < RK_HINT_COUNT; hint++)
        if (terms[hint] && rk_field_match(value, terms[hint]))
            return hint;
    return RK_HINT_NONE;
}

rk_realm_hint rk_find_taxon_hint(rk_field name) {
    return find_hint(TAXA, name);
}

rk_realm_hint rk_find_habitat_hint(rk_field habitat) {
    return find_hint(HABITATS, habitat);
}
