//! Which robots behave in a worker as they do in a process.

/// Functions and variables that touch only the robot's own copy of the libraries and the host.
/// Any other may reach what a process has one of: its files' numbers, folder, signals or threads.
const PRIVATE: &str = "\
    args currentTrack draw surface car_count current_track trackfile race_data pcar drivers NSEG \
    width GLOBAL_OFFSET_TABLE_ dso_handle gxx_personality_v0 Unwind_Resume stack_chk_fail \
    dynamic_cast errno_location assert_fail ctype_b_loc ctype_tolower_loc ctype_toupper_loc \
    libc_single_threaded \
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs \
    floor fma fmax fmin fmod frexp hypot ldexp log log10 log1p log2 lrint lround modf nearbyint pow \
    remainder rint round sin sincos sinh sqrt tan tanh trunc abs labs div \
    malloc calloc realloc free qsort bsearch exit abort atexit \
    rand srand random srandom drand48 srand48 lrand48 time clock difftime localtime ctime strftime \
    memchr memcmp memcpy memmove memset stpcpy strcasecmp strcat strchr strcmp strcpy strcspn strdup \
    strlen strncasecmp strncat strncmp strncpy strrchr strspn strstr strtok strtod strtol strtoul \
    atof atoi atol isalnum isalpha isdigit isspace tolower toupper \
    stdout stderr printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf sscanf fscanf \
    puts putchar putc fputc fputs getc fgetc fgets ungetc perror fopen fopen64 fclose fflush fread \
    fwrite fseek ftell rewind feof ferror";

pub fn are_private(imports: &[String]) -> bool {
    let is_listed = |name: &str| PRIVATE.split_whitespace().any(|known| known == name);
    imports.iter().all(|import| {
        let name = import.trim_start_matches('_').trim_end_matches("_chk");
        let name = name.trim_start_matches("isoc99_").trim_start_matches("isoc23_");
        match import.starts_with("_Z") {
            true => !["filesystem", "thread", "future"].iter().any(|word| name.contains(word)),
            false => {
                name.starts_with("cxa_")
                    || is_listed(name)
                    || name.strip_suffix(['f', 'l']).is_some_and(is_listed)
            }
        }
    })
}
