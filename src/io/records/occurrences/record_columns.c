#include "io/records/occurrences/record_columns.h"

/* iNaturalist's species_guess and private_latitude are deliberately excluded. The lists include Shapefile
 * forms: GDAL truncates names to ten characters, and R's sf abbreviates them to seven or five. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long lists are split on purpose.
static const char *const COLUMN_NAMES[RK_RECORD_COLUMN_COUNT] = {
    [RK_COLUMN_SPECIES] =
        "species|taxon_species_name|species_name|binomial|scrubbed_species_binomial|taxon_spec|txn_sp|specs",
    [RK_COLUMN_SCIENTIFIC_NAME] = "scientificName|scientific|sci_name|acceptedScientificName|latin_name|"
                                  "accepted_name|taxon_name|taxon|individual_taxon_canonical_name|"
                                  "nombre_cient\u00edfico|nombre_cientifico|nome_cient\u00edfico|nom_"
                                  "scientifique|scntfcN|scntfc|scnt|sci_nam",
    [RK_COLUMN_EPITHET] = "specificEpithet|epithet",
    [RK_COLUMN_SPECIES_CODE] = "sp|spp|spid|sp_name|especie|especies|espece|esp\u00e8ce|esp\u00e9cie|specie|"
                               "common_name|vernacularName|species_code|species_id|speciesKey",
    [RK_COLUMN_TAXON_ID] = "taxon_id|taxonKey",
    [RK_COLUMN_NAME] = "name",
    [RK_COLUMN_GENUS] = "genus|genericName",
    [RK_COLUMN_RANK] = "taxonRank|rank|taxnRnk|txnRn",
    [RK_COLUMN_CATEGORY] = "category",
    [RK_COLUMN_PRESENCE] = "occurrenceStatus|occrrnS|occrS|presence|present|presence_absence|pres_abs|pa|pb|"
                           "occurrence|detected|detection|species_observed|observed|occupied|occ|pres|pr_ab|"
                           "presencia|pr\u00e9sence|presenc|prsnc",
    [RK_COLUMN_RED_LIST_PRESENCE] = "presence|presenc|prsnc",
    [RK_COLUMN_TRUNCATED_OCCURRENCE_1] = "occurren_1",
    [RK_COLUMN_TRUNCATED_OCCURRENCE_2] = "occurren_2",
    [RK_COLUMN_STATUS] = "status",
    [RK_COLUMN_INDIVIDUAL_COUNT] =
        "individualCount|observation_count|organismQuantity|count|abundance|indvdlC|indvC",
    [RK_COLUMN_BASIS] = "basisOfRecord|basisOfRec|bssOfRc|bssOR",
    [RK_COLUMN_CAPTIVE] =
        "captive_cultivated|captive_cu|captive|cultivated|is_cultivated_observation|cptv_cl|cptv",
    [RK_COLUMN_ESTABLISHMENT] = "establishmentMeans|establishm|estblsM|estbM",
    [RK_COLUMN_DEGREE_OF_ESTABLISHMENT] = "degreeOfEstablishment|degreeOfEs|dgrOfEs|dgrOE",
    [RK_COLUMN_ORIGIN] = "origin|native_status|orign",
    [RK_COLUMN_INTRODUCED] = "introduced|is_introduced|non_native|vagrant|is_vagrant",
    [RK_COLUMN_NATIVE] = "native|is_native",
    [RK_COLUMN_EXOTIC] = "exotic_code|exotic_cod|exoticCategory",
    [RK_COLUMN_QUALITY_GRADE] = "quality_grade|quality_gr|qlty_gr|qlty",
    [RK_COLUMN_APPROVED] = "approved|obsValid",
    [RK_COLUMN_UNCERTAINTY] =
        "coordinateUncertaintyInMeters|coordinateUncertaintyInMetres|crdnUIM|crUIM|"
        "public_positional_accuracy|public_pos|pblc_p|pbl|positional_accuracy|positional|pstnl_c|pstnl|"
        "coordinate_uncertainty|uncertainty|uncertainty_m|uncertainty_km|uncertaint|uncrtnt",
    [RK_COLUMN_TRUNCATED_COORDINATE] = "coordinate",
    [RK_COLUMN_TRUNCATED_COORDINATE_1] = "coordina_1",
    [RK_COLUMN_OBSCURED] = "coordinates_obscured|obscured|crdnts|crdn",
    [RK_COLUMN_GEOPRIVACY] = "geoprivacy|geprvcy|gprvc",
    [RK_COLUMN_TAXON_GEOPRIVACY] = "taxon_geoprivacy|taxon_geop|txn_gpr|txn_g",
    [RK_COLUMN_WITHHELD] = "informationWithheld|informatio|infrmtW|infrW",
    [RK_COLUMN_GENERALIZATIONS] = "dataGeneralizations|dataGenera|dtGnrlz|dtGnr",
    [RK_COLUMN_YEAR] = "year|date_year|yearcollected|event_year|evnt_yr",
    [RK_COLUMN_MONTH] = "month",
    [RK_COLUMN_DATE] = "eventDate|observed_on|observation_date|obsDt|date|collection_date|datetime|timestamp|"
                       "eventDt|evntD|observed_1|observed_o",
    [RK_COLUMN_CHECKLIST_GROUP] = "group_identifier",
    [RK_COLUMN_EVENT] = "eventID",
    [RK_COLUMN_PARENT_EVENT] = "parentEventID",
    [RK_COLUMN_PUBLISHER_MARKER] = "gbifID|datasetKey|quality_grade|quality_gr|qlty_gr|qlty|sampling_event_"
                                   "identifier|aphiaID|obisID|depth|"
                                   "depth_m|minimumDepthInMeters|bathymetry|waterBody|salinity|sst",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

void rk_init_record_requests(const rk_record_options *options,
                             rk_column_request requests[RK_RECORD_COLUMN_COUNT]) {
    for (size_t column = 0; column < RK_RECORD_COLUMN_COUNT; column++)
        requests[column] = (rk_column_request){COLUMN_NAMES[column], false};
    rk_init_point_requests(options, requests);
    if (options->presence_column)
        requests[RK_COLUMN_PRESENCE] = (rk_column_request){options->presence_column, true};
    if (options->species_column)
        requests[RK_COLUMN_SPECIES] = (rk_column_request){options->species_column, true};
}

rk_column_set rk_get_record_columns(const rk_block_reader *reader) {
    rk_column_set set = 0;
    for (size_t column = 0; column < RK_RECORD_COLUMN_COUNT; column++)
        set |= (rk_column_set)(reader->columns[column] != RK_NO_COLUMN) << column;
    return set;
}
