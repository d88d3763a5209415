#include "report/figure/drawing.h"

#include "base/memory.h"
#include "base/number.h"

#include <cairo-ft.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* The fonts are embedded so that a figure looks the same on every machine. */
static const unsigned char REGULAR_FONT[] = {
#embed "fonts/regular.ttf"
};
static const unsigned char ITALIC_FONT[] = {
#embed "fonts/italic.ttf"
};

static void set_color(cairo_t *canvas, rk_color color) {
    cairo_set_source_rgb(canvas, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
}

void rk_fill_path(cairo_t *canvas, rk_color color) {
    set_color(canvas, color);
    cairo_fill(canvas);
}

void rk_stroke_path(cairo_t *canvas, rk_color color, double width) {
    set_color(canvas, color);
    cairo_set_line_width(canvas, width);
    cairo_stroke(canvas);
}

void rk_stroke_path_with_casing(cairo_t *canvas, rk_color color, double width) {
    set_color(canvas, RK_COLOR_BACKGROUND);
    cairo_set_line_width(canvas, 1.8 * width);
    cairo_stroke_preserve(canvas);
    rk_stroke_path(canvas, color, width);
}

void rk_add_border(cairo_t *canvas, const rk_view *view) {
    rk_frame frame = view->frame;
    if (!view->is_world) {
        cairo_rectangle(canvas, frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top);
        return;
    }
    cairo_new_sub_path(canvas);
    for (int side = -1; side <= 1; side += 2)
        for (int latitude = -90; latitude <= 90; latitude++) {
            rk_point point = {view->center.longitude + 180 * side, latitude * side};
            rk_xy position = rk_view_plane_to_page(view, rk_view_project(view, point));
            cairo_line_to(canvas, position.x, position.y);
        }
    cairo_close_path(canvas);
}

/* Never released, because cairo's global caches refer to them. */
static FT_Library font_library;
static cairo_font_face_t *embedded_fonts[2]; /* indexed by is_italic */

static cairo_font_face_t *load_font(const unsigned char *bytes, size_t size) {
    FT_Face face = nullptr;
    return FT_New_Memory_Face(font_library, bytes, (FT_Long)size, 0, &face) == 0
               ? cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING)
               : nullptr;
}

static void load_fonts(void) {
    if (FT_Init_FreeType(&font_library) != 0)
        return;
    embedded_fonts[false] = load_font(REGULAR_FONT, sizeof REGULAR_FONT);
    embedded_fonts[true] = load_font(ITALIC_FONT, sizeof ITALIC_FONT);
}

void rk_init_canvas(cairo_t *canvas) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_fonts);
    /* Without hinting, text has the same width in every format and at every resolution. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(canvas, options);
    cairo_font_options_destroy(options);
    cairo_set_line_join(canvas, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(canvas, CAIRO_LINE_CAP_ROUND);
}

static bool has_all_glyphs(cairo_t *canvas, const char *text) {
    cairo_glyph_t *glyphs = nullptr;
    int count = 0;
    bool is_covered = true;
    cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(canvas), 0, 0, text, -1, &glyphs, &count, nullptr,
                                     nullptr, nullptr);
    for (int i = 0; i < count; i++)
        is_covered &= glyphs[i].index != 0;
    cairo_glyph_free(glyphs);
    return is_covered;
}

/* Lists the font directories explicitly: fontconfig's default configuration path is fixed at build time, and
 * may not exist where the program is installed. */
static void configure_system_fonts(void) {
    static const char CONFIGURATION[] =
        "<fontconfig><dir>/usr/share/fonts</dir><dir>/usr/local/share/fonts</dir>"
        "<dir>/System/Library/Fonts</dir><dir>/Library/Fonts</dir><dir>~/Library/Fonts</dir>"
        "<dir prefix='xdg'>fonts</dir><dir>~/.fonts</dir><cachedir prefix='xdg'>fontconfig</cachedir>"
        "</fontconfig>";
    FcConfig *config = FcConfigCreate();
    if (config && FcConfigParseAndLoadFromMemory(config, (const FcChar8 *)CONFIGURATION, FcFalse))
        FcConfigSetCurrent(config);
    if (config)
        FcConfigDestroy(config);
}

/* Selects a system font that covers `text`, for scripts that the embedded fonts lack, such as Chinese. */
static void select_system_font(cairo_t *canvas, const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_system_fonts);
    FcCharSet *characters = FcCharSetCreate();
    FcChar32 character = 0;
    for (int length = 0; (length = FcUtf8ToUcs4((const FcChar8 *)text, &character, (int)strlen(text))) > 0;
         text += length)
        FcCharSetAddChar(characters, character);
    FcPattern *pattern = FcPatternBuild(nullptr, FC_FAMILY, FcTypeString, "sans-serif", FC_CHARSET,
                                        FcTypeCharSet, characters, (char *)nullptr);
    if (pattern) {
        cairo_font_face_t *font = cairo_ft_font_face_create_for_pattern(pattern);
        cairo_set_font_face(canvas, font);
        cairo_font_face_destroy(font);
        FcPatternDestroy(pattern);
    }
    FcCharSetDestroy(characters);
}

double rk_measure_text_width(cairo_t *canvas, rk_text_style style, const char *text) {
    cairo_text_extents_t extents;
    cairo_set_font_face(canvas, embedded_fonts[style.is_italic]);
    cairo_set_font_size(canvas, style.size);
    if (!has_all_glyphs(canvas, text))
        select_system_font(canvas, text);
    cairo_text_extents(canvas, text, &extents);
    return extents.x_advance;
}

bool rk_draw_text(cairo_t *canvas, rk_text_style style, rk_xy position, const char *text) {
    position.x -= style.anchor * rk_measure_text_width(canvas, style, text);
    if (style.has_halo) {
        cairo_move_to(canvas, position.x, position.y);
        cairo_text_path(canvas, text);
        rk_stroke_path(canvas, RK_COLOR_BACKGROUND, style.size / 4);
    }
    cairo_move_to(canvas, position.x, position.y);
    set_color(canvas, style.color);
    cairo_show_text(canvas, text);
    cairo_new_path(canvas);
    return has_all_glyphs(canvas, text);
}

static void format_degrees(double degrees, const char *negative_suffix, const char *positive_suffix,
                           char out[RK_LABEL_SIZE]) {
    char number[RK_NUMBER_SIZE];
    double magnitude = round(1000 * fabs(degrees)) / 1000;
    rk_number_format(magnitude, 6, number);
    snprintf(out, RK_LABEL_SIZE, "%s°%s", number,
             magnitude == 0 || magnitude == 180 ? ""
             : degrees < 0                      ? negative_suffix
                                                : positive_suffix);
}

void rk_format_longitude(double degrees, char out[RK_LABEL_SIZE]) {
    format_degrees(remainder(degrees, 360), "W", "E", out);
}

void rk_format_latitude(double degrees, char out[RK_LABEL_SIZE]) {
    format_degrees(degrees, "S", "N", out);
}

void rk_format_rounded(double value, char out[RK_LABEL_SIZE]) {
    if (value < 1000) {
        rk_number_format(value < 100 ? value : round(value), value < 100 ? 2 : 4, out);
        return;
    }
    char digits[RK_NUMBER_SIZE];
    double unit = pow(10, floor(log10(value)) - 2);
    int count = snprintf(digits, sizeof digits, "%lld", llround(unit * round(value / unit)));
    for (int i = 0; i < count; i++) {
        *out++ = digits[i];
        if (i + 1 < count && (count - i) % 3 == 1)
            *out++ = ',';
    }
    *out = '\0';
}
