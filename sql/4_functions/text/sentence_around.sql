-- The sentences that a span touches, as `marked_sentences` gives them. A sentence that runs on for more than
-- p_reach characters to one side is cut there, and has no mark on that side.
create or replace function ledger_data.sentence_around(
    p_tenant text, p_revision_no bigint, p_start integer, p_end integer, p_reach integer, p_by_line boolean
) returns text
language plpgsql stable as $$
declare
    v_length integer := (select length from ledger_data.revisions where tenant_id = p_tenant and record_no = p_revision_no);
    v_first integer := greatest(p_start - p_reach, 0);
    v_last integer := least(p_end + p_reach, v_length);
    v_text text := ledger_data.quote(p_tenant, p_revision_no, v_first, v_last);
    v_sentences text[] := string_to_array(btrim(ledger_data.marked_sentences(v_text, p_by_line), chr(1)), chr(1));
    -- The span, counted without white space.
    v_start integer := length(regexp_replace(left(v_text, p_start - v_first), '[\s\u00a0\u0001]+', '', 'g'));
    v_end integer := length(regexp_replace(left(v_text, p_end - v_first), '[\s\u00a0\u0001]+', '', 'g'));
begin
    return (
        select concat(
            case when min(n) > 1 or v_first = 0 then chr(1) end, string_agg(sentence, chr(1) order by n),
            case when max(n) < cardinality(v_sentences) or v_last = v_length then chr(1) end
        )
        from (
            select *, sum(length(sentence)) over (order by n) as ends_at
            from unnest(v_sentences) with ordinality s (sentence, n)
        ) placed
        where ends_at > v_start and ends_at - length(sentence) < v_end
    );
end
$$;
