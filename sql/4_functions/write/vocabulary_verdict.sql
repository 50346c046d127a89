-- Whether the caller may go from one vocabulary to another, and what that does, in words. `p_allowed` lists the effects
-- that they mean it to have. Claims that they cannot see may not be affected at all, and are neither counted nor named.
create or replace function ledger_data.vocabulary_verdict(
    r_old ledger_data.reading, r_new ledger_data.reading, p_allowed text[], out is_refused boolean, out effects text
)
language plpgsql stable as $$
declare
    v_scopes text[] := ledger.scopes();
    v_reaches_hidden boolean;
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
    into is_refused, effects, v_reaches_hidden
    from told;
    if v_reaches_hidden and not is_refused then
        is_refused := true;
        effects := 'affect claims outside your scopes, which only a caller who holds those scopes may do';
    end if;
end
$$;
