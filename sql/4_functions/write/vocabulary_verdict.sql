-- What going from one vocabulary to another does to the claims that the caller sees, in words, and whether that is more
-- than `p_allowed`. Of other claims it tells only whether any is affected.
create or replace function ledger_data.vocabulary_verdict(
    r_old ledger_data.reading, r_new ledger_data.reading, p_allowed text[],
    out is_unwanted boolean, out reaches_hidden boolean, out effects text
)
language plpgsql stable as $$
declare
    v_scopes text[] := ledger.scopes();
begin
    with found as materialized (
        select * from ledger_data.vocabulary_effects(r_old, r_new)
    ), seen as (
        select effect, case effect when 'rejects' then spelling else spelling || ': ' || changed_rules end as name,
            sum(claims) as claims
        from found where scopes <@ v_scopes group by 1, 2
    ), told as (
        select effect, format(
            '%s %s stored claim(s) (%s%s)',
            case effect when 'rejects' then 'reject' when 'drops' then 'drop the rules of' else 'change the rules of' end,
            to_char(sum(claims), 'FM999,999,999,999'), array_to_string((array_agg(name order by claims desc, name))[:5], '; '),
            case when count(*) > 5 then format('; and %s more predicate(s)', count(*) - 5) end
        ) as words
        from seen group by effect
    )
    select coalesce(bool_or(effect <> all(p_allowed)), false), string_agg(words, ' and ' order by effect <> 'rejects', effect),
        exists (select from found where not scopes <@ v_scopes)
    into is_unwanted, effects, reaches_hidden
    from told;
end
$$;
